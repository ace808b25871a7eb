//! A tiny BERT with seeded weights, and a hub on the loopback interface that serves it.
//!
//! Its layers change a token's vector only a little, and the words of a group in [`SYNONYMS`] begin
//! with the same vector. So texts are close in meaning if they have words of the same groups.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::{Map, Value, json};

use crate::scratch::Scratch;

const SYNONYMS: [&[&str]; 8] = [
    &["car", "automobile", "vehicle"],
    &["doctor", "physician"],
    &["broke", "failed", "crashed"],
    &["cake", "pastry"],
    &["river", "stream"],
    &["quick", "fast"],
    &["query"],
    &["passage"],
];
const SPECIAL_TOKENS: [&str; 3] = ["[UNK]", "[CLS]", "[SEP]"];
pub const WIDTH: usize = 32;
const INNER_WIDTH: usize = 16;
const POSITIONS: usize = 24;

/// The files of a model, by their paths in its folder.
#[derive(Clone)]
pub struct TinyModel(pub BTreeMap<String, Vec<u8>>);

/// A file in the safetensors format that is being put together.
#[derive(Default)]
struct Tensors {
    header: Map<String, Value>,
    data: Vec<u8>,
}

impl Tensors {
    fn add(&mut self, name: &str, shape: &[usize], values: Vec<f32>) {
        let start = self.data.len();
        self.data.extend(values.into_iter().flat_map(f32::to_le_bytes));
        let info =
            json!({"dtype": "F32", "shape": shape, "data_offsets": [start, self.data.len()]});
        self.header.insert(name.into(), info);
    }

    fn add_norm(&mut self, name: &str) {
        self.add(&format!("{name}.LayerNorm.weight"), &[WIDTH], vec![1.0; WIDTH]);
        self.add(&format!("{name}.LayerNorm.bias"), &[WIDTH], vec![0.0; WIDTH]);
    }

    fn finish(self) -> Vec<u8> {
        let header = Value::from(self.header).to_string();
        [&(header.len() as u64).to_le_bytes(), header.as_bytes(), &self.data].concat()
    }
}

fn weights(seed: u64) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut noise = |count: usize, size: f32| -> Vec<f32> {
        (0..count).map(|_| (random.f32() - 0.5) * size).collect()
    };
    // The special tokens have no direction of their own, so an unknown word means nothing.
    let mut words = vec![0.0; SPECIAL_TOKENS.len() * WIDTH];
    for group in SYNONYMS {
        words.extend(noise(WIDTH, 8.0).repeat(group.len()));
    }
    let mut tensors = Tensors::default();
    tensors.add("embeddings.word_embeddings.weight", &[words.len() / WIDTH, WIDTH], words);
    for (name, rows) in [("position", POSITIONS), ("token_type", 2)] {
        let name = format!("embeddings.{name}_embeddings.weight");
        tensors.add(&name, &[rows, WIDTH], noise(rows * WIDTH, 0.01));
    }
    tensors.add_norm("embeddings");
    for (name, outputs, inputs) in [
        ("attention.self.query", WIDTH, WIDTH),
        ("attention.self.key", WIDTH, WIDTH),
        ("attention.self.value", WIDTH, WIDTH),
        ("attention.output.dense", WIDTH, WIDTH),
        ("intermediate.dense", INNER_WIDTH, WIDTH),
        ("output.dense", WIDTH, INNER_WIDTH),
    ] {
        let name = format!("encoder.layer.0.{name}");
        tensors.add(&format!("{name}.weight"), &[outputs, inputs], noise(outputs * inputs, 0.05));
        tensors.add(&format!("{name}.bias"), &[outputs], noise(outputs, 0.001));
    }
    tensors.add_norm("encoder.layer.0.attention.output");
    tensors.add_norm("encoder.layer.0.output");
    tensors.finish()
}

impl TinyModel {
    pub fn new(seed: u64) -> Self {
        let vocabulary: Value =
            SPECIAL_TOKENS.into_iter().chain(SYNONYMS.concat()).zip(0_u32..).collect();
        let tokenizer = json!({
            "normalizer": {"type": "Lowercase"},
            "pre_tokenizer": {"type": "BertPreTokenizer"},
            "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
            "model": {"type": "WordPiece", "vocab": vocabulary, "unk_token": "[UNK]",
                "continuing_subword_prefix": "##", "max_input_chars_per_word": 100},
        });
        // So large an epsilon keeps the normalisations from blowing up the special tokens.
        let config = json!({
            "model_type": "bert", "hidden_size": WIDTH, "intermediate_size": INNER_WIDTH,
            "num_attention_heads": 2, "num_hidden_layers": 1, "max_position_embeddings": POSITIONS,
            "layer_norm_eps": 1.0,
        });
        Self(BTreeMap::from([("model.safetensors".into(), weights(seed))]))
            .with("config.json", config)
            .with("tokenizer.json", tokenizer)
            .with("1_Pooling/config.json", json!({"pooling_mode_mean_tokens": true}))
    }

    /// The same model, with these members set in one of its JSON files.
    pub fn with(mut self, file: &str, mut members: Value) -> Self {
        if let Some(text) = self.0.get(file) {
            let mut merged: Map<String, Value> = serde_json::from_slice(text).unwrap();
            merged.append(members.as_object_mut().unwrap());
            members = merged.into();
        }
        self.0.insert(file.into(), members.to_string().into());
        self
    }

    pub fn write(&self, scratch: &Scratch, folder: &str) {
        for (file, contents) in &self.0 {
            scratch.write(format!("{folder}/{file}"), contents);
        }
    }
}

/// How the hub answers a request for the weights.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Delivery {
    Whole,
    /// It closes the connection before the length that it announced.
    Cut,
    /// It announces no length, and closes the connection half way.
    CutUnannounced,
    /// One byte differs from what the announced checksum was made of.
    Flipped,
    /// It sends half, and then nothing.
    Stalled,
    ServerError,
}

pub struct HubState {
    pub model: TinyModel,
    pub delivery: Delivery,
    /// The head of each request so far, in lower case.
    pub requests: Vec<String>,
}

/// Like the real hub, it redirects to the weights, and gives their checksum with the redirection.
pub struct Hub {
    pub endpoint: String,
    state: Arc<Mutex<HubState>>,
}

impl Hub {
    pub const MODEL: &str = "acme/tiny";

    pub fn serving(model: TinyModel) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let endpoint = format!("http://{}", listener.local_addr().unwrap());
        let state = HubState { model, delivery: Delivery::Whole, requests: Vec::new() };
        let hub = Self { endpoint, state: Arc::new(Mutex::new(state)) };
        let state = hub.state.clone();
        std::thread::spawn(move || {
            let mut stalled = Vec::new();
            for mut stream in listener.incoming().flatten() {
                let head = read_head(&stream);
                let mut state = state.lock().unwrap();
                let path = head.split(' ').nth(1).unwrap_or_default();
                let _ = stream.write_all(&state.answer(path));
                state.requests.push(head.to_lowercase());
                if state.delivery == Delivery::Stalled {
                    stalled.push(stream);
                }
            }
        });
        hub
    }

    pub fn state(&self) -> MutexGuard<'_, HubState> {
        self.state.lock().unwrap()
    }
}

fn read_head(stream: &TcpStream) -> String {
    let lines = BufReader::new(stream).lines().map_while(Result::ok);
    lines.take_while(|line| !line.is_empty()).map(|line| line + "\n").collect()
}

fn response(status: &str, headers: &str, body: &[u8]) -> Vec<u8> {
    [format!("HTTP/1.1 {status}\r\nConnection: close\r\n{headers}\r\n").as_bytes(), body].concat()
}

fn length_of(body: &[u8]) -> String {
    format!("Content-Length: {}\r\n", body.len())
}

impl HubState {
    fn answer(&self, path: &str) -> Vec<u8> {
        if path == "/blob" {
            return self.deliver(self.model.0["model.safetensors"].clone());
        }
        let file = path.strip_prefix(&format!("/{}/resolve/main/", Hub::MODEL));
        match file.and_then(|file| self.model.0.get_key_value(file)) {
            None => response("404 Not Found", &length_of(b""), b""),
            Some((file, contents)) if file == "model.safetensors" => {
                let mut headers = length_of(b"") + "Location: /blob\r\n";
                if matches!(self.delivery, Delivery::Whole | Delivery::Flipped) {
                    let hash = <sha2::Sha256 as sha2::Digest>::digest(contents);
                    let hash: String = hash.iter().map(|byte| format!("{byte:02x}")).collect();
                    headers += &format!("X-Linked-Etag: \"{hash}\"\r\n");
                }
                response("302 Found", &headers, b"")
            }
            Some((_, contents)) => response("200 OK", &length_of(contents), contents),
        }
    }

    fn deliver(&self, mut weights: Vec<u8>) -> Vec<u8> {
        let mut headers = length_of(&weights);
        let half = weights.len() / 2;
        match self.delivery {
            Delivery::Whole => {}
            Delivery::Cut | Delivery::Stalled => weights.truncate(half),
            Delivery::CutUnannounced => {
                headers.clear();
                weights.truncate(half);
            }
            Delivery::Flipped => weights[half] ^= 1,
            Delivery::ServerError => return response("503 Busy", &length_of(b""), b""),
        }
        response("200 OK", &headers, &weights)
    }
}

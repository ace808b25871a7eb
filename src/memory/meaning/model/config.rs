//! What a model's small files say of it, and whether this program can run it.

use std::collections::HashMap;
use std::path::Path;
use std::{fs, io};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::bert::{Pooling, Shape};
use super::{CONFIG, INPUT_LIMITS, MODULES, MeaningError, POOLING, PROMPTS, Result};

/// An input needs room for the token that opens it, the one that closes it, and one of its own.
const FEWEST_TOKENS: usize = 3;

pub(in crate::memory::meaning) struct Config {
    pub(super) shape: Shape,
    /// The model was trained on inputs of at most so many tokens.
    pub(super) most_tokens: usize,
    prefixes: Prefixes,
    wants_lower_case: bool,
}

/// What some models were trained to find before a query and before a passage.
#[derive(Default)]
struct Prefixes {
    query: String,
    passage: String,
}

/// The members of `config.json` that say what kind of model it is.
#[derive(Deserialize)]
struct Kind {
    model_type: Option<String>,
    architectures: Option<Vec<String>>,
    hidden_act: Option<String>,
    position_embedding_type: Option<String>,
}

/// The members of `config.json` that give a BERT model its size.
#[derive(Deserialize)]
struct Sizes {
    hidden_size: usize,
    intermediate_size: usize,
    num_attention_heads: usize,
    num_hidden_layers: usize,
    max_position_embeddings: usize,
    layer_norm_eps: Option<f32>,
}

/// One step of the model, as `modules.json` lists it.
#[derive(Deserialize)]
struct Module {
    #[serde(rename = "type")]
    class: String,
    path: String,
}

#[derive(Default, Deserialize)]
struct InputLimits {
    max_seq_length: Option<usize>,
    do_lower_case: Option<bool>,
}

#[derive(Default, Deserialize)]
struct Prompts {
    prompts: Option<HashMap<String, Option<String>>>,
}

impl Config {
    /// Reads the configuration of the model `name` in `folder`, and refuses what cannot be run.
    pub(in crate::memory::meaning) fn read(name: &str, folder: &Path) -> Result<Self> {
        let unsupported = |cause: String| MeaningError::Unsupported { model: name.into(), cause };
        required::<Kind>(&folder.join(CONFIG))?.check().map_err(unsupported)?;
        let modules: Vec<Module> = optional(&folder.join(MODULES))?.unwrap_or_default();
        modules.iter().try_for_each(Module::check).map_err(unsupported)?;
        let pooling = if modules.iter().any(|module| module.kind() == "Pooling") {
            Some(required(&folder.join(POOLING))?)
        } else {
            optional(&folder.join(POOLING))?
        };
        let pooling = pooling.map_or(Ok(Pooling::Mean), pooling_of).map_err(unsupported)?;

        let sizes: Sizes = required(&folder.join(CONFIG))?;
        let limits: InputLimits = optional(&folder.join(INPUT_LIMITS))?.unwrap_or_default();
        let most_tokens =
            limits.max_seq_length.unwrap_or(usize::MAX).min(sizes.max_position_embeddings);
        if most_tokens < FEWEST_TOKENS {
            return Err(unsupported(format!("its longest input has only {most_tokens} tokens")));
        }
        let prompts: Prompts = optional(&folder.join(PROMPTS))?.unwrap_or_default();
        Ok(Self {
            shape: sizes.shape(pooling).map_err(unsupported)?,
            most_tokens,
            prefixes: prompts.prefixes().unwrap_or_else(|| Prefixes::by_name(name)),
            wants_lower_case: limits.do_lower_case == Some(true),
        })
    }

    pub(super) fn query_input(&self, query: &str) -> String {
        self.input(&self.prefixes.query, query)
    }

    pub(super) fn passage_input(&self, passage: &str) -> String {
        self.input(&self.prefixes.passage, passage)
    }

    fn input(&self, prefix: &str, text: &str) -> String {
        let input = format!("{prefix}{text}");
        if self.wants_lower_case { input.to_lowercase() } else { input }
    }
}

fn optional<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    match fs::read(path) {
        Ok(text) => serde_json::from_slice(&text).map_err(|why| MeaningError::bad_file(path, why)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(MeaningError::unreadable(path, &error)),
    }
}

fn required<T: DeserializeOwned>(path: &Path) -> Result<T> {
    optional(path)?.ok_or_else(|| MeaningError::bad_file(path, "it is missing"))
}

impl Kind {
    fn check(&self) -> std::result::Result<(), String> {
        let architecture = self.architectures.iter().flatten().next();
        let demands = [
            ("type", self.model_type.as_ref(), "bert"),
            ("architecture", architecture, "BertModel"),
            ("activation", self.hidden_act.as_ref(), "gelu"),
            ("kind of position embedding", self.position_embedding_type.as_ref(), "absolute"),
        ];
        for (what, found, wanted) in demands {
            if let Some(found) = found.filter(|found| *found != wanted) {
                return Err(format!("its {what} is {found}, and only {wanted} is supported"));
            }
        }
        Ok(())
    }
}

impl Sizes {
    fn shape(&self, pooling: Pooling) -> std::result::Result<Shape, String> {
        let width = self.hidden_size;
        let heads = self.num_attention_heads;
        if [width, heads, self.intermediate_size].contains(&0) || !width.is_multiple_of(heads) {
            return Err(format!("the sizes in its {CONFIG} do not fit together"));
        }
        Ok(Shape {
            width,
            inner_width: self.intermediate_size,
            heads,
            layers: self.num_hidden_layers,
            epsilon: self.layer_norm_eps.unwrap_or(1e-12),
            pooling,
        })
    }
}

impl Module {
    fn kind(&self) -> &str {
        self.class.rsplit('.').next().unwrap_or_default()
    }

    fn check(&self) -> std::result::Result<(), String> {
        match (self.kind(), self.path.as_str()) {
            ("Transformer", "") | ("Pooling", "1_Pooling") | ("Normalize", _) => Ok(()),
            (kind, path) => Err(format!("its step {kind} in {path:?} is not supported")),
        }
    }
}

/// Older files have a flag for each way of pooling, and newer ones name the way.
fn pooling_of(config: serde_json::Map<String, Value>) -> std::result::Result<Pooling, String> {
    if config.get("include_prompt") == Some(&Value::Bool(false)) {
        return Err("it leaves the prefix out of its pooling, which is not supported".into());
    }
    let flags = config.iter().filter(|(_, value)| value.as_bool() == Some(true));
    let mut ways: Vec<_> =
        flags.filter_map(|(name, _)| name.strip_prefix("pooling_mode_")).collect();
    ways.extend(config.get("pooling_mode").and_then(Value::as_str));
    match ways[..] {
        ["mean" | "mean_tokens"] => Ok(Pooling::Mean),
        ["cls" | "cls_token"] => Ok(Pooling::FirstToken),
        _ => Err(format!("it pools by {ways:?}, and only mean or CLS pooling is supported")),
    }
}

impl Prompts {
    fn prefixes(&self) -> Option<Prefixes> {
        let prompts = self.prompts.as_ref()?;
        let prompt = |name: &str| prompts.get(name)?.clone().filter(|prompt| !prompt.is_empty());
        Some(Prefixes {
            query: prompt("query")?,
            passage: prompt("document").or_else(|| prompt("passage")).unwrap_or_default(),
        })
    }
}

impl Prefixes {
    /// Two well-known families give their prefixes only in the prose that describes them.
    fn by_name(name: &str) -> Self {
        let last = name.rsplit('/').next().unwrap_or_default().to_lowercase();
        let has = |word: &str| last.split(['-', '_']).any(|part| part == word);
        if has("e5") {
            Self { query: "query: ".into(), passage: "passage: ".into() }
        } else if has("bge") && has("en") {
            let query = "Represent this sentence for searching relevant passages: ";
            Self { query: query.into(), passage: String::new() }
        } else {
            Self::default()
        }
    }
}

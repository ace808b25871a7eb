//! Running a sentence-embedding model of the BERT family, from a folder in the layout of the
//! `sentence-transformers` library.
//!
//! `config` says what the model is, `tokenizer` turns a text into tokens, and `bert` turns those
//! into a vector, with the numbers that `weights` reads.

mod bert;
mod config;
mod tokenizer;
mod weights;

use std::path::Path;

use super::MeaningError;
use bert::Bert;
pub(super) use config::Config;
use tokenizer::{Tokenizer, TokenizerFile};

type Result<T> = std::result::Result<T, MeaningError>;

const CONFIG: &str = "config.json";
const MODULES: &str = "modules.json";
const POOLING: &str = "1_Pooling/config.json";
const INPUT_LIMITS: &str = "sentence_bert_config.json";
const PROMPTS: &str = "config_sentence_transformers.json";
pub(super) const TOKENIZER: &str = "tokenizer.json";
pub(super) const WEIGHTS: &str = "model.safetensors";
/// The small files from which a [`Config`] is read.
pub(super) const CONFIG_FILES: [&str; 5] = [CONFIG, MODULES, POOLING, INPUT_LIMITS, PROMPTS];
/// A model may lack any file but these.
pub(super) const REQUIRED_FILES: [&str; 3] = [CONFIG, TOKENIZER, WEIGHTS];

/// Only so many tokens of a query count. Each takes time while a person waits, and a question is
/// rarely longer.
const MOST_QUERY_TOKENS: usize = 64;
/// So many characters of a query are enough to give those tokens.
const MOST_QUERY_CHARACTERS: usize = 8 * MOST_QUERY_TOKENS;

/// A model that is ready to embed any number of passages, on any number of threads.
pub(super) struct Model {
    config: Config,
    tokenizer: Tokenizer,
    bert: Bert,
}

impl Model {
    /// `name` is what the user calls the model in `folder`.
    pub(super) fn open(name: &str, folder: &Path) -> Result<Self> {
        let config = Config::read(name, folder)?;
        let bert = Bert::open(&folder.join(WEIGHTS), config.shape)?;
        let tokenizer = TokenizerFile::read(&folder.join(TOKENIZER))?.for_any_text()?;
        bert.check_covers(tokenizer.highest_token(), config.most_tokens)?;
        Ok(Self { config, tokenizer, bert })
    }

    /// Gives each passage a vector of length one.
    pub(super) fn embed_passages(&self, passages: &[&str]) -> Result<Vec<Vec<f32>>> {
        let mut texts = Vec::new();
        for passage in passages {
            let input = self.config.passage_input(passage);
            texts.push(self.tokenizer.encode(&input, self.config.most_tokens)?);
        }
        self.bert.embed(&texts)
    }
}

/// Gives one query a vector of length one, and prepares no more of the model than that needs.
pub(super) fn embed_query(name: &str, folder: &Path, query: &str) -> Result<Vec<f32>> {
    let config = Config::read(name, folder)?;
    let beginning: String = query.trim_start().chars().take(MOST_QUERY_CHARACTERS).collect();
    let input = config.query_input(&beginning);
    let tokenizer = TokenizerFile::read(&folder.join(TOKENIZER))?.for_only(&input)?;
    let tokens = tokenizer.encode(&input, config.most_tokens.min(MOST_QUERY_TOKENS))?;
    Ok(Bert::open(&folder.join(WEIGHTS), config.shape)?.embed(&[tokens])?.concat())
}

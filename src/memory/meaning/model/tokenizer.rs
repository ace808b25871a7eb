//! Turning a text into a model's tokens.
//!
//! Setting up a whole vocabulary takes longer than all the rest of a search. A text can only be cut
//! into pieces that occur in it, so the tokenizer for one query is given just those.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value, json};
use tokenizers::{NormalizedString, Normalizer, PreTokenizedString, PreTokenizer};
use tokenizers::{OffsetReferential, OffsetType};

use super::{MeaningError, Result};

/// The text of a `tokenizer.json`.
pub(super) struct TokenizerFile {
    path: PathBuf,
    text: String,
}

pub(super) struct Tokenizer {
    path: PathBuf,
    /// It numbers the pieces that it was given from zero.
    inner: tokenizers::Tokenizer,
    /// The model's token for each of those numbers.
    tokens: HashMap<u32, u32>,
    /// The tokens that open and close each input, if the model has any.
    frame: Option<[u32; 2]>,
}

impl TokenizerFile {
    pub(super) fn read(path: &Path) -> Result<Self> {
        let text = fs::read_to_string(path).map_err(|why| MeaningError::unreadable(path, &why))?;
        Ok(Self { path: path.into(), text })
    }

    pub(super) fn for_any_text(&self) -> Result<Tokenizer> {
        self.build(|description| description.build(&self.path, |_| true))
    }

    /// A tokenizer that is right for `text`, and for no other.
    pub(super) fn for_only(&self, text: &str) -> Result<Tokenizer> {
        self.build(|description| {
            let words = description.build(&self.path, |_| false)?.words_of(text)?;
            let continuation = description.model.other.get("continuing_subword_prefix");
            let continuation = continuation.and_then(Value::as_str).unwrap_or_default();
            description.build(&self.path, |piece| {
                // Some vocabularies spell an unknown character by its bytes, as in `<0xF0>`.
                words.contains(piece.strip_prefix(continuation).unwrap_or(piece))
                    || piece.starts_with("<0x")
            })
        })
    }

    fn build(
        &self,
        build: impl FnOnce(&Description<'_>) -> tokenizers::Result<Tokenizer>,
    ) -> Result<Tokenizer> {
        let description = serde_json::from_str(&self.text).map_err(tokenizers::Error::from);
        let built = description.and_then(|description| build(&description));
        built.map_err(|why| MeaningError::bad_file(&self.path, why))
    }
}

impl Tokenizer {
    /// The first tokens of `text`. With those that open and close it, there are at most `most`.
    pub(super) fn encode(&self, text: &str, most: usize) -> Result<Vec<u32>> {
        let encoding = self.inner.encode_fast(text, false);
        let encoding = encoding.map_err(|why| MeaningError::bad_file(&self.path, why))?;
        let own = encoding.get_ids().iter().filter_map(|number| self.tokens.get(number).copied());
        Ok(match self.frame {
            Some([open, close]) => {
                [open].into_iter().chain(own.take(most - 2)).chain([close]).collect()
            }
            None => own.take(most).collect(),
        })
    }

    pub(super) fn highest_token(&self) -> u32 {
        self.tokens.values().chain(self.frame.iter().flatten()).copied().max().unwrap_or_default()
    }

    /// The words of `text`, spelled as they are when they are cut into pieces.
    fn words_of(&self, text: &str) -> tokenizers::Result<String> {
        let mut normalized = NormalizedString::from(text);
        if let Some(normalizer) = self.inner.get_normalizer() {
            normalizer.normalize(&mut normalized)?;
        }
        let mut words = PreTokenizedString::from(normalized);
        if let Some(splitter) = self.inner.get_pre_tokenizer() {
            splitter.pre_tokenize(&mut words)?;
        }
        let words = words.get_splits(OffsetReferential::Normalized, OffsetType::None);
        Ok(words.into_iter().map(|(word, ..)| word).collect())
    }
}

/// A `tokenizer.json`, with its vocabulary set apart from all that is passed on as it is.
#[derive(Deserialize)]
struct Description<'t> {
    #[serde(borrow)]
    model: ModelDescription<'t>,
    #[serde(default)]
    added_tokens: Vec<Value>,
    #[serde(flatten)]
    other: Map<String, Value>,
}

#[derive(Deserialize)]
struct ModelDescription<'t> {
    #[serde(borrow)]
    vocab: Vocabulary<'t>,
    #[serde(flatten)]
    other: Map<String, Value>,
}

struct Vocabulary<'t>(Vec<Piece<'t>>);

struct Piece<'t> {
    text: Cow<'t, str>,
    token: u32,
    /// Only the pieces of a Unigram vocabulary have one.
    score: Option<f64>,
}

impl Description<'_> {
    /// Makes a tokenizer of the pieces that are wanted, and of those that it cannot do without.
    fn build(
        &self,
        path: &Path,
        is_wanted: impl Fn(&str) -> bool,
    ) -> tokenizers::Result<Tokenizer> {
        let (pieces, model) = self.model.with_only(is_wanted)?;
        // A text that merely mentions a special token, such as `[SEP]`, is still plain text.
        let added: Vec<_> =
            self.added_tokens.iter().filter(|token| token["special"] != true).collect();
        let mut description = self.other.clone();
        description.retain(|name, _| !["padding", "truncation"].contains(&name.as_str()));
        description.insert("added_tokens".into(), json!(added));
        description.insert("model".into(), model.into());
        let inner: tokenizers::Tokenizer = Value::from(description).to_string().parse()?;

        let mut tokens: HashMap<_, _> = (0..).zip(pieces).collect();
        for token in added {
            let number = token["content"].as_str().and_then(|text| inner.token_to_id(text));
            tokens.extend(number.zip(token["id"].as_u64().map(|id| id as u32)));
        }
        let frame = match *inner.encode_fast("", true)?.get_ids() {
            [] => None,
            [open, close] => Some([open, close]),
            _ => return Err("it does not put one token before a text and one after".into()),
        };
        Ok(Tokenizer { path: path.into(), inner, tokens, frame })
    }
}

impl ModelDescription<'_> {
    /// Returns the tokens of the pieces that are kept, and the description with only those.
    fn with_only(
        &self,
        is_wanted: impl Fn(&str) -> bool,
    ) -> tokenizers::Result<(Vec<u32>, Map<String, Value>)> {
        if self.other.contains_key("merges") {
            return Err(
                "it is of the type BPE, and only WordPiece and Unigram are supported".into()
            );
        }
        let Vocabulary(pieces) = &self.vocab;
        let unknown_text = self.other.get("unk_token").and_then(Value::as_str);
        let unknown_token = self.other.get("unk_id").and_then(Value::as_u64);
        let is_unknown = |piece: &Piece<'_>| {
            Some(&*piece.text) == unknown_text || Some(piece.token.into()) == unknown_token
        };
        // Unigram scores an unknown character by the lowest score that it has, so that must stay.
        let lowest_score = pieces.iter().filter_map(|piece| piece.score).reduce(f64::min);
        let rarest = pieces.iter().find(|piece| piece.score == lowest_score);
        let is_rarest = |piece: &Piece<'_>| rarest.is_some_and(|own| own.token == piece.token);
        let kept: Vec<_> = (pieces.iter())
            .filter(|piece| is_wanted(&piece.text) || is_unknown(piece) || is_rarest(piece))
            .collect();

        let mut model = self.other.clone();
        let vocabulary = if lowest_score.is_some() {
            model.insert("unk_id".into(), json!(kept.iter().position(|piece| is_unknown(piece))));
            kept.iter().map(|piece| json!([piece.text, piece.score])).collect()
        } else {
            kept.iter().zip(0_u32..).map(|(piece, number)| (&*piece.text, number)).collect()
        };
        model.insert("vocab".into(), vocabulary);
        Ok((kept.iter().map(|piece| piece.token).collect(), model))
    }
}

/// A string that is copied out of the file only if it has escapes.
#[derive(Deserialize)]
struct Text<'t>(#[serde(borrow)] Cow<'t, str>);

impl<'de: 't, 't> Deserialize<'de> for Vocabulary<'t> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_any(VocabularyVisitor)
    }
}

struct VocabularyVisitor;

impl<'de> Visitor<'de> for VocabularyVisitor {
    type Value = Vocabulary<'de>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a vocabulary")
    }

    /// WordPiece maps each piece to its token.
    fn visit_map<A: MapAccess<'de>>(
        self,
        mut entries: A,
    ) -> std::result::Result<Self::Value, A::Error> {
        let mut pieces = Vec::new();
        while let Some((Text(text), token)) = entries.next_entry()? {
            pieces.push(Piece { text, token, score: None });
        }
        Ok(Vocabulary(pieces))
    }

    /// Unigram lists each piece with its score, in the order of their tokens.
    fn visit_seq<A: SeqAccess<'de>>(
        self,
        mut entries: A,
    ) -> std::result::Result<Self::Value, A::Error> {
        let mut pieces = Vec::new();
        while let Some((Text(text), score)) = entries.next_element()? {
            pieces.push(Piece { text, token: pieces.len() as u32, score: Some(score) });
        }
        Ok(Vocabulary(pieces))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn random_text(random: &mut fastrand::Rng, longest: usize, letters: &str) -> String {
        let letters: Vec<_> = letters.chars().collect();
        (0..random.usize(1..=longest)).filter_map(|_| random.choice(&letters)).collect()
    }

    /// A WordPiece and a Unigram tokenizer, each with a random vocabulary.
    fn descriptions(random: &mut fastrand::Rng) -> [Value; 2] {
        let mut pieces: Vec<_> = (0..60).map(|_| random_text(random, 3, "abcé▁")).collect();
        pieces.sort();
        pieces.dedup();
        pieces.insert(7, "[UNK]".into());
        let spellings = pieces.iter().flat_map(|piece| [piece.clone(), format!("##{piece}")]);
        let numbered: Value = spellings.zip(0_u32..).collect();
        let scored: Value =
            pieces.iter().map(|piece| json!([piece, -20.0 * random.f64()])).collect();
        [
            json!({
                "normalizer": {"type": "Lowercase"}, "pre_tokenizer": {"type": "BertPreTokenizer"},
                "model": {"type": "WordPiece", "vocab": numbered, "unk_token": "[UNK]",
                    "continuing_subword_prefix": "##", "max_input_chars_per_word": 100},
            }),
            json!({
                "normalizer": {"type": "NFKC"},
                "pre_tokenizer": {"type": "Metaspace", "replacement": "▁", "add_prefix_space": true},
                "model": {"type": "Unigram", "vocab": scored, "unk_id": 7},
            }),
        ]
    }

    #[test]
    fn a_part_of_the_vocabulary_gives_the_same_tokens_as_the_whole() {
        let mut random = fastrand::Rng::with_seed(12);
        for description in descriptions(&mut random) {
            let file = TokenizerFile { path: PathBuf::new(), text: description.to_string() };
            let untouched: tokenizers::Tokenizer = file.text.parse().unwrap();
            let whole = file.for_any_text().unwrap();
            for _ in 0..100 {
                let text = random_text(&mut random, 20, "aabbccAéz  .#");
                let expected = untouched.encode_fast(&*text, true).unwrap();
                for tokenizer in [&whole, &file.for_only(&text).unwrap()] {
                    assert_eq!(tokenizer.encode(&text, 99).unwrap(), expected.get_ids(), "{text}");
                }
            }
        }
    }
}

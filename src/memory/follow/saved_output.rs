//! Long output that an agent saved in a file of its own, as values of the conversation.
//!
//! A file is stored in pieces, so that neither storing nor a search has to hold all of a huge one.
//! Joined in the order of their offsets, the pieces are the file, byte for byte.

use std::io::{self, BufReader, Cursor, Read, Seek};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};

use crate::json::Node;

/// The `type` of such a value. No agent has a record of this type.
const TYPE: &str = "living-memory/saved-output";
/// The most bytes of one piece.
const PIECE_BYTES: usize = 64 << 10;

/// One piece, as it is stored.
#[derive(Serialize)]
pub(super) struct Value<'a> {
    uuid: String,
    r#type: &'static str,
    timestamp: &'a str,
    file: &'a str,
    offset: u64,
    #[serde(flatten)]
    contents: Contents<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Contents<'a> {
    Text(&'a str),
    /// For bytes that are not UTF-8.
    Base64(String),
}

impl<'a> Value<'a> {
    pub(super) fn new(file: &'a str, offset: u64, bytes: &'a [u8], timestamp: &'a str) -> Self {
        let contents = match std::str::from_utf8(bytes) {
            Ok(text) => Contents::Text(text),
            Err(_) => Contents::Base64(BASE64_STANDARD.encode(bytes)),
        };
        let uuid = format!("{file}:{offset}:{:08x}", crc32fast::hash(bytes));
        Self { uuid, r#type: TYPE, timestamp, file, offset, contents }
    }

    pub(super) fn id(&self) -> &str {
        &self.uuid
    }

    pub(super) fn to_json(&self) -> Vec<u8> {
        serde_json::to_vec(self).expect("strings and numbers are always JSON")
    }
}

/// The id of a stored piece, or `None` for any other value.
pub(super) fn id_of(value: Node<'_>) -> Option<&str> {
    if value.text_of("type") == Some(TYPE) { value.text_of("uuid") } else { None }
}

/// Reads the next piece, which is empty at the end of the file. It ends between lines or words
/// where it can, so that search finds each word whole.
pub(super) fn read_piece(reader: &mut BufReader<impl Read + Seek>) -> io::Result<Vec<u8>> {
    let mut piece = Vec::new();
    reader.take(PIECE_BYTES as u64).read_to_end(&mut piece)?;
    if piece.len() < PIECE_BYTES {
        return Ok(piece);
    }
    let is_continuation = |byte: &u8| byte & 0xc0 == 0x80;
    let after_line = piece.iter().rposition(|&byte| byte == b'\n').map(|end| end + 1);
    let after_word = || piece.iter().rposition(|&byte| byte == b' ').map(|end| end + 1);
    let before_last_char = || piece.iter().rposition(|byte| !is_continuation(byte));
    let end = after_line.or_else(after_word).or_else(before_last_char);
    let end = end.filter(|&end| end > 0).unwrap_or(PIECE_BYTES);
    reader.seek_relative(-((PIECE_BYTES - end) as i64))?;
    piece.truncate(end);
    Ok(piece)
}

/// One piece, as it is read back for a conversation.
pub(in crate::memory) struct Piece {
    pub(in crate::memory) file: String,
    /// It is empty for a piece of an image, or of any other file that is not text.
    pub(in crate::memory) text: String,
}

impl Piece {
    /// Returns `None` for any other value.
    pub(in crate::memory) fn of(value: Node<'_>) -> Option<Self> {
        id_of(value)?;
        let text = value.lossy_text_of("text").or_else(|| {
            let bytes = BASE64_STANDARD.decode(value.text_of("base64")?).ok()?;
            let is_binary = bytes.contains(&0);
            (!is_binary).then(|| String::from_utf8_lossy(&bytes).into())
        });
        Some(Self { file: value.text_of("file")?.into(), text: text.unwrap_or_default() })
    }
}

/// The pieces of one file as a person would read them. The answer of an MCP tool is saved as a JSON
/// list of blocks, whose escapes would hide words from search and secrets from masking. Such a file
/// gives the text of its blocks, and any other stays as it is.
pub(in crate::memory) fn unwrapped(pieces: Vec<Piece>) -> Vec<Piece> {
    #[derive(Deserialize)]
    struct Block {
        r#type: String,
        #[serde(default)]
        text: String,
    }

    if !pieces.first().is_some_and(|first| first.text.starts_with('[')) {
        return pieces;
    }
    let whole: String = pieces.iter().map(|piece| piece.text.as_str()).collect();
    let blocks: Vec<Block> = serde_json::from_str(&whole).unwrap_or_default();
    let is_known = |block: &Block| match block.r#type.as_str() {
        "text" => !block.text.is_empty(),
        kind => kind == "image",
    };
    if !blocks.iter().all(is_known) || blocks.iter().all(|block| block.text.is_empty()) {
        return pieces;
    }
    let texts: Vec<_> = blocks.into_iter().map(|block| block.text).collect();
    let mut reader = BufReader::new(Cursor::new(texts.join("\n")));
    let mut unwrapped = Vec::new();
    while let Ok(bytes) = read_piece(&mut reader)
        && !bytes.is_empty()
    {
        let text = String::from_utf8_lossy(&bytes).into();
        unwrapped.push(Piece { file: pieces[0].file.clone(), text });
    }
    unwrapped
}

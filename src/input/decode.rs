//! A file's bytes as UTF-8 without a byte order mark, whether it is gzipped, UTF-16 or neither.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use flate2::read::MultiGzDecoder;

type Input = Box<dyn Read + Send>;

/// Why bytes could not be turned into UTF-8. A reader returns it inside an [`io::Error`].
#[derive(Debug, thiserror::Error)]
pub(crate) enum DecodeError {
    #[error("it is UTF-32")]
    Utf32,
    #[error("it is not valid UTF-16")]
    BrokenUtf16,
    #[error("the gzip data is cut short or damaged ({0})")]
    BrokenGzip(io::Error),
}

impl From<DecodeError> for io::Error {
    fn from(error: DecodeError) -> Self {
        Self::new(io::ErrorKind::InvalidData, error)
    }
}

/// Reads as far as it takes to tell which of `marks` the input begins with, and no further: the
/// input may be a pipe that has nothing more yet.
fn sniff(input: &mut impl Read, marks: &[&[u8]]) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    while marks.iter().any(|mark| mark.len() > head.len() && mark.starts_with(&head))
        && input.take(1).read_to_end(&mut head)? > 0
    {}
    Ok(head)
}

pub(crate) fn decoded(mut raw: impl Read + Send + 'static) -> io::Result<Input> {
    const GZIP: &[u8] = b"\x1f\x8b";
    const UTF_8: &[u8] = b"\xef\xbb\xbf";
    const UTF_32: [&[u8]; 2] = [b"\xff\xfe\0\0", b"\0\0\xfe\xff"];
    let head = sniff(&mut raw, &[GZIP])?;
    let mut input: Input = match head == GZIP {
        true => Box::new(Unzipped(MultiGzDecoder::new(Cursor::new(head).chain(raw)))),
        false => Box::new(Cursor::new(head).chain(raw)),
    };
    let mut head = sniff(&mut input, &[UTF_8, UTF_32[0], UTF_32[1], b"\xfe\xff"])?;
    let unit_of = match &head[..] {
        UTF_8 => return Ok(input),
        mark if UTF_32.contains(&mark) => return Err(DecodeError::Utf32.into()),
        [0xff, 0xfe, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] => u16::from_be_bytes,
        _ => return Ok(Box::new(Cursor::new(head).chain(input))),
    };
    let (input, pending) = (BufReader::new(input), head.split_off(2));
    Ok(Box::new(Utf16 { input, unit_of, pending, decoded: Cursor::default() }))
}

struct Unzipped<R>(MultiGzDecoder<R>);

impl<R: Read> Read for Unzipped<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| match error.raw_os_error() {
            Some(_) => error,
            None => DecodeError::BrokenGzip(error).into(),
        })
    }
}

/// Strict, unlike the usual decoders: a replacement character would be a silent change of the data.
struct Utf16 {
    input: BufReader<Input>,
    unit_of: fn([u8; 2]) -> u16,
    /// Bytes that do not make a whole character yet.
    pending: Vec<u8>,
    decoded: Cursor<Vec<u8>>,
}

impl Read for Utf16 {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let broken = || io::Error::from(DecodeError::BrokenUtf16);
        while self.decoded.fill_buf()?.is_empty() {
            let new = self.input.fill_buf()?;
            if new.is_empty() {
                return if self.pending.is_empty() { Ok(0) } else { Err(broken()) };
            }
            self.pending.extend_from_slice(new);
            self.input.consume(self.input.buffer().len());
            let mut units: Vec<_> =
                self.pending.as_chunks().0.iter().map(|&it| (self.unit_of)(it)).collect();
            units.pop_if(|last| (0xD800..0xDC00).contains(last));
            self.pending.drain(..units.len() * 2);
            self.decoded =
                Cursor::new(String::from_utf16(&units).map_err(|_| broken())?.into_bytes());
        }
        self.decoded.read(buffer)
    }
}

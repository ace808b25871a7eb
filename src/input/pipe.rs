//! Standard input, gathered into portions. It may have no end, so a bank stores it a portion at a
//! time, and is not locked while the next one is gathered.

use std::io::{self, Cursor, ErrorKind, Read};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::decode::Bytes;
use super::{Error, Origin, Result, Stream, Syntax};
use crate::convert::batches::{Batch, Flow, Values};

/// How long a portion is gathered. It leaves the rest of a second for the commit.
const GATHERING: Duration = Duration::from_millis(400);
/// A portion ends early at this size, since all of it is held in memory.
const MAX_PORTION_BYTES: usize = 16 << 20;
/// The most bytes of one read, which is twice what a pipe usually holds.
const CHUNK_BYTES: usize = 128 << 10;
/// How many chunks are read ahead, so that the pipe's writer is not held up by a commit.
const CHUNKS_AHEAD: usize = 16;

/// Reads on a thread of its own, so that a read can time out when it is time to commit.
struct Paced {
    chunks: Receiver<io::Result<Vec<u8>>>,
    chunk: Cursor<Vec<u8>>,
    /// When the present portion ends.
    pause: Instant,
}

impl Paced {
    fn new(mut input: Bytes) -> io::Result<Self> {
        let (sender, chunks) = mpsc::sync_channel(CHUNKS_AHEAD);
        std::thread::Builder::new().spawn(move || {
            let mut buffer = vec![0; CHUNK_BYTES];
            loop {
                let read = input.read(&mut buffer).map(|count| buffer[..count].to_vec());
                if read.as_ref().is_ok_and(Vec::is_empty) || sender.send(read).is_err() {
                    break;
                }
            }
        })?;
        Ok(Self { chunks, chunk: Cursor::default(), pause: Instant::now() + GATHERING })
    }
}

impl Read for Paced {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.chunk.read(buffer)?;
        if count > 0 {
            return Ok(count);
        }
        let received = match self.pause.checked_duration_since(Instant::now()) {
            Some(time_left) => self.chunks.recv_timeout(time_left),
            None => Err(RecvTimeoutError::Timeout),
        };
        match received {
            Ok(chunk) => self.chunk = Cursor::new(chunk?),
            Err(RecvTimeoutError::Disconnected) => return Ok(0),
            Err(RecvTimeoutError::Timeout) => {
                self.pause = Instant::now() + GATHERING;
                return Err(ErrorKind::WouldBlock.into());
            }
        }
        self.chunk.read(buffer)
    }
}

pub(crate) struct Pipe {
    stream: Stream,
}

impl Pipe {
    pub(crate) fn open(origin: &Origin, syntax: Syntax) -> Result<Self> {
        let paced = Paced::new(origin.text()?)
            .map_err(|error| Error::of_reading(&origin.label(), error))?;
        Ok(Self { stream: origin.stream_of(Box::new(paced), syntax) })
    }

    /// Adds the batches of the next portion to `portion`. They count even if this then fails.
    pub(crate) fn gather(&mut self, portion: &mut Vec<Batch>) -> Result<Flow> {
        let mut bytes = 0;
        loop {
            let mut batch = Batch::default();
            let flow = self.stream.fill(&mut batch);
            bytes += batch.text.len() + size_of_val(batch.spans.as_slice());
            if !batch.spans.is_empty() {
                portion.push(batch);
            }
            if !matches!(flow, Ok(Flow::More)) || bytes >= MAX_PORTION_BYTES {
                return flow;
            }
        }
    }
}

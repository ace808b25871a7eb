//! Standard input as the source of an input. It has no past and may have no end, so it is stored
//! in portions, each gathered before the bank is locked.

use std::io::{self, Cursor, ErrorKind, Read};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::{Error, Origin, Result, Stream, Syntax};
use crate::convert::batches::{Batch, Flow, Values};

/// How long a portion is gathered. It leaves the rest of a second for the commit.
const GATHERING: Duration = Duration::from_millis(400);
/// The most bytes of one portion.
const PORTION: usize = 16 << 20;

/// Reads on a thread of its own, so that a read can time out when it is time to commit.
struct Paced {
    chunks: Receiver<io::Result<Vec<u8>>>,
    chunk: Cursor<Vec<u8>>,
    pause: Instant,
}

impl Paced {
    fn new(mut input: Box<dyn Read + Send>) -> io::Result<Self> {
        let (sender, chunks) = mpsc::sync_channel(16);
        std::thread::Builder::new().spawn(move || {
            let mut buffer = vec![0; 128 << 10];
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
        if let count @ 1.. = self.chunk.read(buffer)? {
            return Ok(count);
        }
        let left = self.pause.checked_duration_since(Instant::now());
        match left.map_or(Err(RecvTimeoutError::Timeout), |left| self.chunks.recv_timeout(left)) {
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
        Ok(Self { stream: Stream::new(Box::new(paced), origin, syntax) })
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
            if !matches!(flow, Ok(Flow::More)) || bytes >= PORTION {
                return flow;
            }
        }
    }
}

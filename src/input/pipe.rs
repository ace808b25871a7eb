//! Standard input as the source of an input. It has no past and may have no end, so it is stored
//! in portions, each gathered before the bank is locked.

use std::collections::VecDeque;
use std::io::{self, Cursor, ErrorKind, Read};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::{Origin, Stream, Syntax};
use crate::Error;
use crate::bank::Source;
use crate::convert::batches::{Batch, Flow, Values};
use crate::failure::{Failure, Outcome};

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

pub(crate) struct Pipe<'a> {
    origin: &'a Origin,
    syntax: Syntax,
    stream: Stream,
    pub(crate) portion: VecDeque<Batch>,
}

impl<'a> Pipe<'a> {
    pub(crate) fn open(origin: &'a Origin, syntax: Syntax) -> Outcome<Self> {
        let paced = Paced::new(origin.text()?)
            .map_err(|error| Failure::io(origin.label(), "read", &error))?;
        let stream = Stream::new(Box::new(paced), origin, syntax);
        Ok(Self { origin, syntax, stream, portion: VecDeque::new() })
    }

    /// Gathers the next portion. Its values count even if this fails.
    pub(crate) fn gather(&mut self) -> Outcome<Flow> {
        let mut bytes = 0;
        loop {
            let mut batch = Batch::default();
            let flow = self.stream.fill(&mut batch);
            bytes += batch.text.len() + 16 * batch.spans.len();
            self.portion.extend((!batch.spans.is_empty()).then_some(batch));
            if !matches!(flow, Ok(Flow::More)) || bytes >= PORTION {
                return flow;
            }
        }
    }
}

impl Values for Pipe<'_> {
    type Error = Failure;

    fn fill(&mut self, batch: &mut Batch) -> Outcome<Flow> {
        if let Some(next) = self.portion.pop_front() {
            *batch = Batch { first: batch.first, ..next };
        }
        Ok(if self.portion.is_empty() { Flow::Pause } else { Flow::More })
    }
}

impl Source for Pipe<'_> {
    fn refusal(&self, batch: &Batch, error: &Error) -> Failure {
        self.origin.refusal(self.syntax, batch, error)
    }
}

//! Room for recursion. Validation and the walk recurse as deeply as a value nests, and the library
//! cannot know how much stack its caller has, so deep work moves to a thread that has enough.

use std::cell::Cell;
use std::thread;

/// A generous bound on the stack that one level of nesting takes.
pub(crate) const PER_LEVEL: usize = if cfg!(debug_assertions) { 8 << 10 } else { 2 << 10 };
/// Enough to check, lay out or compile any schema within the limits.
pub(crate) const FOR_SCHEMAS: usize = if cfg!(debug_assertions) { 256 << 20 } else { 64 << 20 };
const SPARE: usize = 1 << 20;

thread_local! {
    /// What this thread is trusted to have.
    static AVAILABLE: Cell<usize> = const { Cell::new(256 << 10) };
}

/// Starts `work` on a thread of `scope` with `bytes` of stack to use.
pub(crate) fn spawn<'scope, T: Send + 'scope>(
    scope: &'scope thread::Scope<'scope, '_>,
    bytes: usize,
    work: impl FnOnce() -> T + Send + 'scope,
) -> std::io::Result<thread::ScopedJoinHandle<'scope, T>> {
    thread::Builder::new().stack_size(bytes + SPARE).spawn_scoped(scope, move || {
        AVAILABLE.set(bytes);
        work()
    })
}

/// Runs `work` with `bytes` of stack; where no thread can be started, with what there is.
#[inline]
pub(crate) fn with<T: Send>(bytes: usize, mut work: impl FnMut() -> T + Send) -> T {
    if bytes <= AVAILABLE.get() { work() } else { fresh(bytes, work) }
}

/// The same, for a caller that may already have used much of its stack.
#[cold]
pub(crate) fn fresh<T: Send>(bytes: usize, mut work: impl FnMut() -> T + Send) -> T {
    match thread::scope(|scope| spawn(scope, bytes, &mut work).map(|thread| thread.join())) {
        Ok(Ok(result)) => result,
        Ok(Err(panic)) => std::panic::resume_unwind(panic),
        Err(_) => work(),
    }
}

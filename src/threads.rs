//! Sharing a list of separate jobs among the cores.

use std::sync::{Mutex, mpsc};
use std::{panic, thread};

use crate::stack;

/// As much as a main thread has, since parsing and rebuilding recurse.
const STACK_BYTES: usize = 8 << 20;

/// What `work` makes of each of the `items`, in their order, on at most so many `threads`.
pub(crate) fn map<T: Send, R: Send>(
    threads: usize,
    items: impl Iterator<Item = T> + Send,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    map_with(&mut vec![(); threads.max(1)], items, |(), item| work(item))
}

/// The same, with one thread for each of the `tools`, which that thread lends to `work`. There must
/// be at least one, and it is the calling thread's. An item is taken only when a thread is free for it.
pub(crate) fn map_with<S: Send, T: Send, R: Send>(
    tools: &mut [S],
    items: impl Iterator<Item = T> + Send,
    work: impl Fn(&mut S, T) -> R + Sync,
) -> Vec<R> {
    let most_helpers = items.size_hint().1.map_or(usize::MAX, |most| most.saturating_sub(1));
    let queue = Mutex::new(items.enumerate().fuse());
    let next = || queue.lock().ok()?.next();
    let serve = |tool: &mut S| {
        Vec::from_iter(std::iter::from_fn(next).map(|(at, item)| (at, work(tool, item))))
    };
    let (own_tool, other_tools) = tools.split_first_mut().expect("the calling thread has a tool");
    let mut results = thread::scope(|scope| {
        // If a thread cannot be started, the others do its share.
        let helpers: Vec<_> = (other_tools.iter_mut().take(most_helpers))
            .filter_map(|tool| stack::spawn(scope, STACK_BYTES, || serve(tool)).ok())
            .collect();
        let mut results = serve(own_tool);
        for helper in helpers {
            results.extend(helper.join().unwrap_or_else(|panic| panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_unstable_by_key(|(at, _)| *at);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Lends `take` each of the `items` on the calling thread, while another thread makes the next.
///
/// An item goes back to be dropped where it was made. If one thread freed what the other is still
/// allocating, they would wait for each other's lock in the allocator.
pub(crate) fn ahead<T: Send, E>(
    items: impl Iterator<Item = T> + Send,
    mut take: impl FnMut(&mut T) -> Result<(), E>,
) -> Result<(), E> {
    let items = Mutex::new(items);
    let next = || items.lock().ok()?.next();
    thread::scope(|scope| {
        let (sender, receiver) = mpsc::sync_channel(1);
        let (returns, used) = mpsc::channel();
        let make = move || {
            while let Some(item) = next()
                && sender.send(item).is_ok()
            {
                used.try_iter().for_each(drop);
            }
        };
        if stack::spawn(scope, STACK_BYTES, make).is_err() {
            return std::iter::from_fn(next).try_for_each(|mut item| take(&mut item));
        }
        for mut item in receiver {
            take(&mut item)?;
            // Once the other thread has made the last item, they are dropped here.
            let _ = returns.send(item);
        }
        Ok(())
    })
}

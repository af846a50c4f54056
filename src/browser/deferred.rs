//! Work that is done only if its result is wanted. A picture that is cleared before anyone looks is simply dropped.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, LazyLock};

use crate::Result;

/// What is held for a value that has not been computed: the longest chain of work, and the bytes along it.
#[derive(Clone, Copy, Default)]
pub struct Backlog {
    depth: u32,
    pub bytes: usize,
}

impl Backlog {
    /// Past either, work is done at once, so that the stack and memory stay bounded however long a page runs unwatched.
    const MOST_DEPTH: u32 = 64;
    pub const MOST_BYTES: usize = 64 << 20;

    pub fn max(self, other: Self) -> Self {
        Self { depth: self.depth.max(other.depth), bytes: self.bytes.max(other.bytes) }
    }

    /// With one more step, which holds `bytes`.
    pub fn then(self, bytes: usize) -> Self {
        Self { depth: self.depth + 1, bytes: self.bytes + bytes }
    }
}

type Work<T> = Box<dyn FnOnce() -> Result<T> + Send>;

struct Node<T> {
    value: LazyLock<Result<T>, Work<T>>,
    is_done: AtomicBool,
    backlog: Backlog,
}

pub struct Deferred<T>(Arc<Node<T>>);

impl<T> Clone for Deferred<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Deferred<T> {
    /// `backlog` covers `work` and all that it depends on.
    pub fn new(backlog: Backlog, work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<Self> {
        let value = LazyLock::new(Box::new(work) as Work<T>);
        let deferred = Self(Arc::new(Node { value, is_done: AtomicBool::new(false), backlog }));
        if backlog.depth > Backlog::MOST_DEPTH || backlog.bytes > Backlog::MOST_BYTES {
            deferred.get()?;
        }
        Ok(deferred)
    }

    pub fn get(&self) -> Result<&T> {
        let value = self.0.value.as_ref().map_err(Clone::clone);
        self.0.is_done.store(true, Relaxed);
        value
    }

    /// Lets go of the value, so that the last to want it can change it without a copy.
    pub fn into_value(self) -> Result<T>
    where
        T: Clone,
    {
        self.get().cloned()
    }

    pub fn is_done(&self) -> bool {
        self.0.is_done.load(Relaxed)
    }

    pub fn backlog(&self) -> Backlog {
        if self.is_done() { Backlog::default() } else { self.0.backlog }
    }
}

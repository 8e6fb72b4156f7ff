//! Tells the host that its project has changed, which nice-plug never does.

use std::sync::{Arc, Mutex};

use crate::guard::lock;

/// A change is noticed on our own thread, and the host must be told on its main one.
#[derive(Default)]
pub struct Dirty {
    post: Mutex<Option<Box<dyn Fn() + Send>>>,
    tell: Mutex<Option<Arc<dyn Fn() + Send + Sync>>>,
}

impl Dirty {
    /// `post` must have [`Self::tell_host`] called on the main thread, and not wait for it.
    pub fn set_post(&self, post: impl Fn() + Send + 'static) {
        *lock(&self.post) = Some(Box::new(post));
    }

    pub fn set_host(&self, tell: Option<Arc<dyn Fn() + Send + Sync>>) {
        *lock(&self.tell) = tell;
    }

    pub fn mark(&self) {
        lock(&self.post).iter().for_each(|post| post());
    }

    pub fn tell_host(&self) {
        // The host may call straight back into the plugin, so the lock is let go first.
        let tell = lock(&self.tell).clone();
        tell.iter().for_each(|tell| tell());
    }

    /// Once this returns, our threads no longer touch the wrapper, so none of them can end up dropping it.
    pub fn disconnect(&self) {
        *lock(&self.post) = None;
        self.set_host(None);
    }
}

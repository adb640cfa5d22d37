//! Decides when the server process ends, and with which exit code.

use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tokio::sync::Notify;
use waitpid_any::WaitHandle;

#[derive(Default)]
pub struct Lifecycle {
    is_shut_down: AtomicBool,
    exit: Notify,
}

impl Lifecycle {
    pub fn record_shutdown(&self) {
        self.is_shut_down.store(true, Ordering::Relaxed);
    }

    pub fn request_exit(&self) {
        self.exit.notify_one();
    }

    pub async fn wait_for_exit(&self) {
        self.exit.notified().await;
    }

    /// Requests an exit when the process ends. A `process_id` that cannot be opened is ignored,
    /// since a server in a container cannot see the processes of its client's PID namespace.
    pub fn watch_client_process(self: &Arc<Self>, process_id: u32) {
        let Ok(mut process) = WaitHandle::open(process_id.cast_signed().max(0)) else { return };
        let lifecycle = self.clone();
        std::thread::spawn(move || process.wait().inspect(|()| lifecycle.request_exit()));
    }

    pub fn get_exit_code(&self) -> ExitCode {
        match self.is_shut_down.load(Ordering::Relaxed) {
            true => ExitCode::SUCCESS,
            false => ExitCode::FAILURE,
        }
    }
}

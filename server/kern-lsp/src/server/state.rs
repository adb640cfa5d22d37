//! The state that all handlers share.

use std::ops::Deref;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use tower_lsp::Client;

use super::capabilities::ClientFeatures;
use super::documents::Documents;
use super::settings::SettingsState;

#[derive(Clone)]
pub struct Server(Arc<ServerInner>);

pub struct ServerInner {
    pub client: Client,
    pub client_features: OnceLock<ClientFeatures>,
    state: Mutex<ServerState>,
}

#[derive(Default)]
pub struct ServerState {
    pub documents: Documents,
    pub settings: SettingsState,
}

impl Server {
    pub fn new(client: Client) -> Server {
        let (client_features, state) = Default::default();
        Server(Arc::new(ServerInner { client, client_features, state }))
    }

    pub fn get_client_features(&self) -> ClientFeatures {
        self.client_features.get().copied().unwrap_or_default()
    }

    pub fn lock_state(&self) -> MutexGuard<'_, ServerState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs `task` outside any handler. Awaiting the client inside a handler can deadlock the server.
    pub fn spawn_task<F: Future<Output: Send> + Send + 'static>(
        &self,
        task: impl FnOnce(Server) -> F,
    ) {
        tokio::spawn(task(self.clone()));
    }
}

impl Deref for Server {
    type Target = ServerInner;

    fn deref(&self) -> &ServerInner {
        &self.0
    }
}

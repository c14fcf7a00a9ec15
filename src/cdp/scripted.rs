//! The browser's end of a transport, played by a test.

use serde_json::{Value, json};

use super::Transport;

pub struct ScriptedBrowser(Transport);

impl ScriptedBrowser {
    pub fn new() -> (Transport, Self) {
        let (near, far) = Transport::pair();
        (near, Self(far))
    }

    pub async fn next_call(&mut self) -> Value {
        serde_json::from_str(&self.0.incoming.recv().await.expect("the client hung up")).unwrap()
    }

    pub async fn reply(&self, call: &Value, result: Value) {
        self.send(&json!({ "id": call["id"], "sessionId": call["sessionId"], "result": result }).to_string()).await;
    }

    pub async fn emit(&self, session: Option<&str>, method: &str, params: Value) {
        self.send(&json!({ "sessionId": session, "method": method, "params": params }).to_string()).await;
    }

    pub async fn send(&self, message: &str) {
        self.0.outgoing.send(message.to_owned()).await.unwrap();
    }
}

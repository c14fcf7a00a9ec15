//! What a gateway and a node send each other: a call with the files that it uploads, and a reply with those it made.

use std::collections::HashMap;
use std::fs::File;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::gateway::BrowserRequest;
use super::node_files::{NodeFile, SizeBudget, keep, store};
use super::{Failure, Outcome};
use crate::api::fields;
use crate::error::Error;
use crate::host::home::Home;
use crate::host::safe_paths::Upload;
use crate::ops::observe::DOWNLOADED;
use crate::ops::{self, Call, Fields, Method};

/// Lists a gateway's nodes.
pub const NODES_PATH: &str = "/nodes";
pub const HAS_BROWSER: &str = "browser";
/// Calls that one node runs at once. Others wait their turn.
pub const MAX_IN_FLIGHT: usize = 64;

const OR_HOST: &str = "or give --host (target=host) for the gateway's own browser";
/// The fields of a reply that list files.
const FILE_LISTS: [&str; 2] = ["downloads", "annotations"];

#[derive(Serialize, Deserialize)]
pub struct ProxyRequest {
    #[serde(flatten)]
    request: BrowserRequest,
    /// In place of the body's `paths`.
    #[serde(default)]
    files: Vec<NodeFile>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub enum ProxyReply {
    /// `files` are in the order of `file_paths`.
    Done {
        result: Value,
        files: Vec<NodeFile>,
    },
    Failed {
        failure: Failure,
    },
}

pub fn list_nodes() -> Call {
    Call { method: Method::Get, path: NODES_PATH.to_owned(), query: Fields::new(), body: Fields::new() }
}

/// Both ends ask this, as neither need trust the other.
pub fn check_allowed(call: &Call) -> Result<(), Failure> {
    match (call.method, ops::route_of(call)?) {
        (Method::Post, "/screencast") => {
            Err(Failure { status: 400, body: Error::ScreencastUnsupported { reason: "node" }.body() })
        }
        (Method::Post | Method::Delete, route) if route.starts_with("/profiles") || route == "/reset-profile" => {
            Err(Failure::new(
                403,
                format!(
                    "a node's profiles cannot be created, deleted or reset from afar; do that on the node, {OR_HOST}"
                ),
            ))
        }
        (_, "/cdp-url") => Err(Failure::new(
            400,
            format!("a relay's address works only beside its browser; ask on the node, {OR_HOST}"),
        )),
        _ => Ok(()),
    }
}

/// Judges a reply of `GET /`. A profile that attaches needs no browser to be installed.
pub fn has_usable_browser(status: &Value) -> bool {
    let attaches = status["attachOnly"] == true || status["driver"] != "openclaw";
    let is_installed = status["detectError"].is_null() && !status["detectedExecutablePath"].is_null();
    status["enabled"] == true && (status["running"] == true || attaches || is_installed)
}

impl ProxyRequest {
    /// On the gateway, whose own guards say which files may be uploaded.
    pub fn pack(home: &Home, call: Call) -> Result<Self, Failure> {
        let is_upload = ops::route_of(&call)? == "/hooks/file-chooser";
        let paths = call.body.get("paths").and_then(Value::as_array).filter(|_| is_upload);
        let mut budget = SizeBudget::default();
        let files = paths.into_iter().flatten().filter_map(fields::trimmed).map(|path| {
            let upload = Upload::open(home, &path)?;
            budget.read(&upload.name, upload.content())
        });
        Ok(Self { files: files.collect::<Result<_, _>>()?, request: call.into() })
    }

    /// On the node. An upload can name only files that came with it, never the node's own.
    pub fn unpack(self, home: &Home) -> Result<Call, Failure> {
        let mut call = self.request.into_call()?.on_host();
        check_allowed(&call)?;
        // The query's fields would beat the body's.
        call.query.retain(|name, _| name != "node" && name != "paths");
        if ops::route_of(&call)? == "/hooks/file-chooser" {
            home.prepare_temp_root()?;
            let paths = store(&home.uploads_dir().join("from-gateway"), self.files)?;
            call.body.insert("paths".to_owned(), paths.iter().map(|path| path.to_string_lossy()).collect());
        }
        Ok(call)
    }
}

impl ProxyReply {
    /// On the node.
    pub fn pack(outcome: Outcome) -> Self {
        let packed = outcome.and_then(|json| {
            let mut result = serde_json::from_str(&json).map_err(Error::while_trying("read the daemon's reply"))?;
            leave_behind_what_cannot_travel(&mut result);
            let mut budget = SizeBudget::default();
            let files = file_paths(&mut result).into_iter().map(|path| budget.read(path, File::open(&path)));
            Ok(Self::Done { files: files.collect::<Result<_, _>>()?, result })
        });
        packed.unwrap_or_else(|failure| Self::Failed { failure })
    }

    /// On the gateway. Every path in the reply becomes one of a file that came with it.
    pub fn unpack(self, home: &Home) -> Outcome {
        let (mut result, files) = match self {
            Self::Done { result, files } => (result, files),
            Self::Failed { failure } => return Err(Failure { status: failure.status.clamp(400, 599), ..failure }),
        };
        let paths = file_paths(&mut result);
        if paths.len() != files.len() {
            return Err(Failure::new(502, "the node's reply names files that it did not send"));
        }
        let copies = keep(&home.media_dir().join("from-nodes"), files)?;
        let moves = paths.into_iter().zip(copies).map(|(path, copy)| {
            let copy = copy.to_string_lossy().into_owned();
            (std::mem::replace(path, copy.clone()), copy)
        });
        let moves: HashMap<_, _> = moves.collect();
        if let Some(Value::String(changes)) = result.get_mut("changes") {
            let lines = changes.lines().map(|line| match line.strip_prefix(DOWNLOADED) {
                Some(path) => moves.get(path).map_or(format!("{line} (on the node)"), |it| format!("{DOWNLOADED}{it}")),
                None => line.to_owned(),
            });
            *changes = lines.collect::<Vec<_>>().join("\n");
        }
        Ok(result.to_string())
    }
}

/// Where a reply names files that the call made. A page's data, as in `result` or `cookies`, is not looked into.
fn file_paths(reply: &mut Value) -> Vec<&mut String> {
    let mut found = Vec::new();
    for (key, value) in reply.as_object_mut().into_iter().flatten() {
        match (key.as_str(), value) {
            ("path" | "imagePath", Value::String(path)) => found.push(path),
            ("download", download) => found.extend(file_paths(download)),
            (key, Value::Array(list)) if FILE_LISTS.contains(&key) => {
                found.extend(list.iter_mut().flat_map(file_paths))
            }
            _ => {}
        }
    }
    found
}

/// A click has happened even if its download is too large or unfinished. Such a file's `path` becomes `nodePath`.
fn leave_behind_what_cannot_travel(reply: &mut Value) {
    let lists = reply.as_object_mut().into_iter().flatten().filter(|(key, _)| FILE_LISTS.contains(&key.as_str()));
    let mut budget = SizeBudget::default();
    for file in lists.filter_map(|(_, list)| list.as_array_mut()).flatten().filter_map(Value::as_object_mut) {
        if !file.get("path").and_then(Value::as_str).is_some_and(|path| budget.admits(path))
            && let Some(path) = file.shift_remove("path")
        {
            file.insert("nodePath".to_owned(), path);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use serde_json::json;

    use super::*;
    use crate::host::home::ScratchHome;
    use crate::wire::node_files::MAX_FILE_BYTES;

    fn unpacked(home: &Home, reply: Value) -> Outcome {
        serde_json::from_value::<ProxyReply>(reply).unwrap().unpack(home)
    }

    #[test]
    fn a_node_cannot_name_or_place_a_file_on_the_gateway() {
        let scratch = ScratchHome::new();
        let result = json!({ "download": { "path": scratch.0.config_file() }, "result": { "path": "/data" } });
        assert_eq!(unpacked(&scratch.0, json!({ "result": result, "files": [] })).unwrap_err().status, 502);

        let files = json!([{ "name": "../../../../config.json", "base64": "aGk=" }]);
        let reply = unpacked(&scratch.0, json!({ "result": result, "files": files })).unwrap();
        let reply: Value = serde_json::from_str(&reply).unwrap();
        let stored = Path::new(reply["download"]["path"].as_str().unwrap());
        assert!(stored.canonicalize().unwrap().starts_with(scratch.0.media_dir().canonicalize().unwrap()));
        assert_eq!((std::fs::read(stored).unwrap(), &reply["result"]["path"]), (b"hi".to_vec(), &json!("/data")));
    }

    #[test]
    fn a_gateway_cannot_upload_the_nodes_own_files() {
        let own = json!({ "paths": ["own.txt"] });
        let request = json!({ "method": "POST", "path": "/hooks/file-chooser/", "query": own, "body": own });
        let call = serde_json::from_value::<ProxyRequest>(request).unwrap().unpack(&ScratchHome::new().0).unwrap();
        assert_eq!((call.query.get("paths"), &call.body["paths"]), (None, &json!([])));
    }

    #[test]
    fn an_actions_downloads_travel_if_they_can() {
        let scratch = ScratchHome::new();
        scratch.0.prepare().unwrap();
        let [small, large] = [("small", 1), ("large", MAX_FILE_BYTES + 1)].map(|(name, size)| {
            let path = scratch.0.root().join(name).display().to_string();
            File::create(&path).unwrap().set_len(size).unwrap();
            path
        });
        let changes = format!("downloaded: {large}\ndownloaded: {small}");
        let reply = json!({ "downloads": [{ "path": large }, { "path": small }], "changes": changes });
        let reply = ProxyReply::pack(Ok(reply.to_string())).unpack(&scratch.0).unwrap();
        let reply: Value = serde_json::from_str(&reply).unwrap();
        let copy = reply["downloads"][1]["path"].as_str().unwrap();
        assert!(copy.contains("from-nodes") && reply["downloads"][0] == json!({ "nodePath": large }));
        assert_eq!(reply["changes"], format!("downloaded: {large} (on the node)\ndownloaded: {copy}"));
    }
}

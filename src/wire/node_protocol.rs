//! What a gateway and a node send each other: a call with the files that it uploads, and a reply with those it made.

use std::collections::HashMap;
use std::fs::File;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Outcome;
use super::gateway::BrowserRequest;
use super::node_files::{NodeFile, SizeBudget, keep, store};
use crate::api::fields::{self, Fields};
use crate::api::reply::decode;
use crate::api::{Call, Change, Door, Failure, FailureBody, FailureKind, Observe, Operation, Remedy, Result, Scope};
use crate::commands::flow::plan;
use crate::host::home::Home;
use crate::host::safe_paths::{AllowedFolders, Upload};

pub const HAS_BROWSER: &str = "browser";
/// Calls that one node runs at once. Others wait their turn.
pub const MAX_IN_FLIGHT: usize = 64;

#[derive(Serialize, Deserialize)]
pub struct NodeRequest {
    #[serde(flatten)]
    request: BrowserRequest,
    /// In place of the body's `paths`.
    #[serde(default)]
    files: Vec<NodeFile>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub enum NodeReply {
    /// `files` are in the order of `FilesInReply::paths`.
    Done {
        result: Box<FilesInReply>,
        files: Vec<NodeFile>,
    },
    Failed {
        failure: Box<NodeFailure>,
    },
}

#[derive(Serialize, Deserialize)]
pub struct NodeFailure {
    status: u16,
    body: FailureBody,
}

/// A reply of any route, with the fields picked out that name files. A page's own data is never looked into.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FilesInReply {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image_path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff_path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub download: Option<FileInReply>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub downloads: Option<Vec<FileInReply>>,
    /// The pictures of `GET /annotations`. The labels of a screenshot have this name too, but no path.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub annotations: Option<Vec<FileInReply>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change_list: Option<Vec<Change>>,
    /// The lines of a flow.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<Vec<FileInReply>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changes: Option<String>,
    #[serde(flatten)]
    pub rest: Fields,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FileInReply {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node_path: Option<String>,
    #[serde(flatten)]
    pub rest: Fields,
}

/// Both ends ask this, as neither has to trust the other.
pub fn check_offered(call: &Call) -> Result<()> {
    if call.is_offered(Door::Node)? {
        return plan::check_lines(call, |line| match line.route()?.operation {
            // Its files would be the node's own.
            Operation::Upload => {
                Err(Failure::invalid("a flow on a node cannot upload").advice("send that as a command of its own"))
            }
            _ => check_offered(line),
        });
    }
    let forbidden = |cause| (Failure::new(FailureKind::Forbidden, cause), "do that on the node");
    let (refusal, otherwise) = match call.route()?.operation {
        Operation::Screencast => return Err(Failure::no_screencast(FailureKind::ScreencastOnNode)),
        Operation::OpenRelay | Operation::CloseRelay => {
            (Failure::invalid("a relay's address works only beside its browser"), "ask on the node")
        }
        Operation::CreateProfile | Operation::DeleteProfile | Operation::ResetProfile | Operation::ImportProfile => {
            forbidden("a node's profiles cannot be created, deleted or reset from afar")
        }
        _ => forbidden("a node does not take this call from afar"),
    };
    Err(refusal.with_remedy(Remedy::UseHost { otherwise: otherwise.to_owned() }))
}

impl NodeRequest {
    /// On the gateway, whose own guards say which files may be uploaded.
    pub fn pack(folders: &AllowedFolders, mut call: Call, observe: Observe) -> Result<Self> {
        // The text of `changes` names files, so the gateway writes it, once it knows where its copies are.
        if observe == Observe::Text {
            call.query.shift_remove("observe");
            call.body.insert("observe".to_owned(), Observe::List.value());
        }
        let is_upload = call.route()?.operation == Operation::Upload;
        let paths = call.body.get("paths").and_then(Value::as_array).filter(|_| is_upload);
        let mut budget = SizeBudget::default();
        let files = paths.into_iter().flatten().filter_map(fields::trimmed).map(|path| {
            let upload = Upload::open(folders, &path)?;
            budget.read(&upload.name, upload.content())
        });
        Ok(Self { files: files.collect::<Result<_>>()?, request: call.into() })
    }

    /// On the node. An upload can name only files that came with it, never the node's own.
    pub fn unpack(self, home: &Home) -> Result<Call> {
        let mut call = self.request.into_call()?;
        Scope::on_host().write_to(&mut call);
        call.query.retain(|name, _| name != "node" && name != "paths");
        check_offered(&call)?;
        if call.route()?.operation == Operation::Upload {
            home.prepare_temp_root()?;
            let paths = store(&home.uploads_dir().join("from-gateway"), self.files)?;
            call.body.insert("paths".to_owned(), paths.iter().map(|path| path.to_string_lossy()).collect());
        }
        Ok(call)
    }
}

impl NodeReply {
    /// On the node.
    pub fn pack(outcome: Outcome) -> Self {
        let packed = outcome.and_then(|json| {
            let mut result: Box<FilesInReply> = decode(&json)?;
            result.leave_behind_what_cannot_travel();
            let mut budget = SizeBudget::default();
            let files = result.paths().into_iter().map(|path| budget.read(path, File::open(&path)));
            Ok(Self::Done { files: files.collect::<Result<_>>()?, result })
        });
        packed.unwrap_or_else(|failure| Self::Failed {
            failure: Box::new(NodeFailure { status: failure.status(), body: (&failure).into() }),
        })
    }

    /// On the gateway. Every path in the reply becomes that of a file which came with it.
    pub fn unpack(self, home: &Home, observe: Observe) -> Outcome {
        let (mut result, files) = match self {
            Self::Done { result, files } => (result, files),
            Self::Failed { failure } => return Err(failure.body.into_failure(failure.status)),
        };
        let paths = result.paths();
        if paths.len() != files.len() {
            return Err(Failure::new(FailureKind::Unreachable, "the node's reply names files that it did not send"));
        }
        let copies = keep(&home.media_dir().join("from-nodes"), files)?;
        let moves = paths.into_iter().zip(copies).map(|(path, copy)| {
            let copy = copy.to_string_lossy().into_owned();
            (std::mem::replace(path, copy.clone()), copy)
        });
        let moves: HashMap<_, _> = moves.collect();
        for change in result.change_list.iter_mut().flatten() {
            if let Change::Downloaded { path, on_node } = change {
                *on_node = moves.get(path).map(|copy| path.clone_from(copy)).is_none();
            }
        }
        let written = result.change_list.take_if(|_| observe == Observe::Text).map(|list| Change::text_of(&list));
        result.changes = written.or(result.changes.take());
        Ok(json!(result).to_string())
    }
}

impl FilesInReply {
    fn paths(&mut self) -> Vec<&mut String> {
        let listed = self
            .downloads
            .iter_mut()
            .chain(&mut self.annotations)
            .chain(&mut self.output)
            .flatten()
            .chain(&mut self.download);
        let own = self.path.iter_mut().chain(&mut self.image_path).chain(&mut self.diff_path);
        own.chain(listed.filter_map(|file| file.path.as_mut())).collect()
    }

    /// A click has happened even if its download is too large or unfinished. Such a file's `path` becomes `nodePath`.
    fn leave_behind_what_cannot_travel(&mut self) {
        let mut budget = SizeBudget::default();
        for file in self.downloads.iter_mut().chain(&mut self.annotations).chain(&mut self.output).flatten() {
            file.node_path = file.path.take_if(|path| !budget.try_add(path));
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
        serde_json::from_value::<NodeReply>(reply).unwrap().unpack(home, Observe::Off)
    }

    #[test]
    fn a_node_cannot_name_or_place_a_file_on_the_gateway() {
        let scratch = ScratchHome::new();
        let result = json!({ "download": { "path": scratch.0.config_file() }, "result": { "path": "/data" } });
        assert_eq!(unpacked(&scratch.0, json!({ "result": result, "files": [] })).unwrap_err().status(), 502);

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
        let call = serde_json::from_value::<NodeRequest>(request).unwrap().unpack(&ScratchHome::new().0).unwrap();
        assert_eq!((call.query.get("paths"), &call.body["paths"]), (None, &json!([])));
    }

    #[test]
    fn a_flow_is_no_way_round_either_rule() {
        let scratch = ScratchHome::new();
        let request = json!({ "method": "POST", "path": "/run", "body": { "script": "back\nupload own.txt" } });
        let refusal = serde_json::from_value::<NodeRequest>(request).unwrap().unpack(&scratch.0).unwrap_err();
        assert!(refusal.cause().starts_with("line 2: a flow on a node cannot upload"), "{refusal}");
        let result = json!({ "output": [{ "line": 1, "path": scratch.0.config_file() }] });
        assert_eq!(unpacked(&scratch.0, json!({ "result": result, "files": [] })).unwrap_err().status(), 502);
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
        let changes = [&large, &small].map(|path| json!({ "type": "downloaded", "path": path }));
        let reply = json!({ "downloads": [{ "path": large }, { "path": small }], "changeList": changes });
        let reply = NodeReply::pack(Ok(reply.to_string())).unpack(&scratch.0, Observe::Text).unwrap();
        let reply: Value = serde_json::from_str(&reply).unwrap();
        let copy = reply["downloads"][1]["path"].as_str().unwrap();
        assert!(copy.contains("from-nodes") && reply["downloads"][0] == json!({ "nodePath": large }));
        assert_eq!(reply["changes"], format!("downloaded: {large} (on the node)\ndownloaded: {copy}"));
    }
}

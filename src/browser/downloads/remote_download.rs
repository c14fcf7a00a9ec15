//! Fetches a downloaded file from a browser whose disk we may not be able to read.
//!
//! CDP has no command for that. So we put the path into a file input, and stream the blob that the input then holds.

use std::io::Write;
use std::path::Path;

use crate::api::{Failure, Result};
use crate::cdp::protocol::runtime::{self, CallArgument, RemoteObject, RemoteObjectId};
use crate::cdp::protocol::{dom, io, target};
use crate::cdp::{Session, Stream};

const NEW_INPUT: &str = include_str!("../../page/js/standalone/file-input.js");
const CHOSEN_FILE: &str = include_str!("../../page/js/standalone/chosen-file.js");

/// A blank page that is not listed as a tab, and that no site can reach. Dropping it closes it.
struct HiddenPage<'a>(&'a Session, target::TargetId);

impl Drop for HiddenPage<'_> {
    fn drop(&mut self) {
        self.0.post(target::CloseTarget { target_id: self.1.clone() });
    }
}

/// Returns the file's length.
pub async fn fetch(browser: &Session, path: &Path, output: &mut impl Write) -> Result<u64> {
    let blank = target::CreateTarget {
        url: "about:blank".into(),
        hidden: Some(true),
        background: Some(true),
        ..Default::default()
    };
    let page = HiddenPage(browser, browser.send(blank).await?.target_id);
    let attached = browser.send(target::AttachToTarget { target_id: page.1.clone(), flatten: Some(true) }).await?;
    let session = browser.connection().session(attached.session_id);

    let input = session.send(runtime::Evaluate { expression: NEW_INPUT.into(), ..Default::default() });
    let input = Some(id_of(input.await?.result)?);
    let files = vec![path.to_string_lossy().into()];
    session.send(dom::SetFileInputFiles { files, object_id: input.clone(), ..Default::default() }).await?;
    let file = session.send(runtime::CallFunctionOn {
        function_declaration: CHOSEN_FILE.into(),
        arguments: Some(vec![CallArgument { object_id: input.clone(), ..Default::default() }]),
        object_id: input,
        ..Default::default()
    });
    let blob = session.send(io::ResolveBlob { object_id: id_of(file.await?.result)? }).await?;
    Stream { session, handle: format!("blob:{}", blob.uuid) }.copy_to(output).await
}

fn id_of(object: RemoteObject) -> Result<RemoteObjectId> {
    object.object_id.ok_or_else(|| Failure::failed("the browser would not open the file that it saved"))
}

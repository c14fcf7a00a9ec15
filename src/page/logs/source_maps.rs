//! Takes the places in a log's entries through their scripts' source maps. This happens once, when the log is read.

use std::io::{self, Write};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use data_encoding::BASE64;
use url::Url;

use super::clipped;
use crate::api::SourceLocation;
use crate::cdp::protocol::Event;
use crate::cdp::protocol::debugger::{self, ScriptParsed};
use crate::cdp::protocol::network::{LoadNetworkResource, LoadNetworkResourceOptions};
use crate::cdp::protocol::page::FrameId;
use crate::cdp::protocol::runtime::{ScriptId, StackTrace};
use crate::cdp::{Session, Stream};
use crate::formats::source_map;
use crate::page::Tab;
use crate::runtime::deadline::Deadline;
use crate::text::stack;

/// What is not mapped in time is left for the next reading.
const MAPPING_TIME: Duration = Duration::from_secs(3);
const LARGEST_MAP: usize = 32 << 20;
const SCRIPTS_NOTED: usize = 16;

/// Where an entry came from.
pub struct Origin {
    session: Session,
    /// Which of the tab's pages.
    pub page: u64,
    /// A script that was replaced while the page ran can have the URL of the one that took its place.
    scripts: Vec<ScriptId>,
    /// Pairs of a place in a script and its place in the source.
    mapped: OnceLock<Vec<(SourceLocation, SourceLocation)>>,
}

impl Origin {
    pub fn new(session: &Session, page: u64, stack: Option<&StackTrace>) -> Arc<Self> {
        let calls = stack.iter().flat_map(|stack| &stack.call_frames).take(SCRIPTS_NOTED);
        let scripts = calls.map(|call| call.script_id.clone()).collect();
        Arc::new(Self { session: session.clone(), page, scripts, mapped: OnceLock::new() })
    }

    fn original(&self, place: &SourceLocation) -> Option<SourceLocation> {
        self.mapped.get()?.iter().find(|(built, _)| built == place).map(|(_, original)| original.clone())
    }

    /// Replaces `place`, and those of the stack in `text`.
    pub fn apply(&self, place: Option<&mut SourceLocation>, text: &mut String) {
        if let Some(place) = place {
            *place = self.original(place).unwrap_or(place.clone());
        }
        *text = stack::with_places(text, &|place| self.original(place));
    }
}

/// An entry's places.
pub struct Wanted {
    origin: Arc<Origin>,
    places: Vec<SourceLocation>,
}

impl Wanted {
    pub fn new(origin: &Arc<Origin>, place: Option<&SourceLocation>, text: &str) -> Self {
        let places = place.cloned().into_iter().chain(stack::calls(text).map(|call| call.place));
        Self { origin: Arc::clone(origin), places: places.filter(|place| !place.url.is_empty()).collect() }
    }
}

impl Tab {
    pub(super) async fn map_places(&self, mut entries: Vec<Wanted>) {
        // An earlier page's scripts are gone, and those that now have their URLs may have changed.
        let page = self.read(|state| state.logs.page);
        entries.retain(|it| it.origin.page == page && it.origin.mapped.get().is_none() && !it.places.is_empty());
        let mapping = self.unless_interrupted(async {
            while let Some(session) = entries.last().map(|newest| newest.origin.session.clone()) {
                let of_session: Vec<_> = entries.extract_if(.., |it| it.origin.session == session).collect();
                self.map_in(&session, &of_session).await;
            }
            Ok(())
        });
        Deadline::after(MAPPING_TIME).within(mapping).await;
    }

    async fn map_in(&self, session: &Session, entries: &[Wanted]) {
        let mut urls: Vec<_> = entries.iter().flat_map(|it| &it.places).map(|place| place.url.clone()).collect();
        urls.dedup();
        let scripts = self.scripts_at(session, urls).await;
        let mut asked = vec![Vec::new(); scripts.len()];
        for (number, entry) in entries.iter().enumerate() {
            for place in &entry.places {
                script_with(place, &entry.origin, &scripts).inspect(|script| asked[*script].push((number, place)));
            }
        }
        let mut found = vec![Vec::new(); entries.len()];
        for (script, asked) in scripts.iter().zip(asked).filter(|(_, asked)| !asked.is_empty()) {
            let Some((map, base)) = self.map_of(script).await else { continue };
            let places: Vec<_> = asked.iter().map(|(_, place)| within(script, place)).collect();
            let originals = tokio::task::spawn_blocking(move || source_map::originals(&map, &base, &places)).await;
            for ((number, place), original) in asked.into_iter().zip(originals.ok().flatten().unwrap_or_default()) {
                let original = original.map(|it| SourceLocation { url: clipped(&it.url), ..it });
                found[number].extend(original.map(|original| (place.clone(), original)));
            }
        }
        entries.iter().zip(found).for_each(|(entry, found)| drop(entry.origin.mapped.set(found)));
    }

    /// The debugger reports every script as it is turned on. It is off again before the page runs on.
    async fn scripts_at(&self, session: &Session, urls: Vec<String>) -> Vec<ScriptParsed> {
        let own = session.clone();
        let mut reported = self.listeners.subscribe(move |session, event| match event {
            Event::DebuggerScriptParsed(script) if *session == own && urls.contains(&script.url) => {
                Some(ScriptParsed::clone(script))
            }
            _ => None,
        });
        // It may be on already, to watch for copies.
        session.post(debugger::Disable {});
        session.post(debugger::SetSkipAllPauses { skip: true });
        session.post(debugger::Enable::default());
        session.send(debugger::Disable {}).await.ok();
        let scripts = std::iter::from_fn(|| reported.try_recv().ok()).collect();
        self.watch_copies_again(session).await;
        scripts
    }

    /// The map, and the address to which its sources are relative.
    async fn map_of(&self, script: &ScriptParsed) -> Option<(Vec<u8>, String)> {
        let address = script.source_map_url.as_deref().filter(|address| !address.is_empty())?;
        if let Some((head, data)) = address.strip_prefix("data:").and_then(|rest| rest.split_once(',')) {
            let data: Vec<u8> = percent_encoding::percent_decode_str(data).collect();
            let map = if head.ends_with("base64") { BASE64.decode(&data).ok()? } else { data };
            return Some((map, script.url.clone()));
        }
        // A script can claim any URL in a comment, and name any map. So we ask only where it really came from.
        let real = Url::parse(script.embedder_name.as_deref()?).ok()?;
        let url = real.join(address).ok().filter(|url| url.origin() == real.origin())?;
        self.environment.policy_checker.check(url.as_str()).await.ok()?;
        let frame = script.execution_context_aux_data.as_ref().and_then(|data| data.get("frameId")?.as_str());
        // A worker cannot load it, so its page does.
        let frame = frame.map_or_else(|| Some(self.main_frame()), |id| self.frame(&FrameId(id.into())))?;
        let include_credentials = self.frame_origin(&frame) == Some(url.origin().ascii_serialization());
        let (session, frame_id) = (frame.session, Some(frame.id));
        let options = LoadNetworkResourceOptions { include_credentials, ..Default::default() };
        let loaded = session.send(LoadNetworkResource { frame_id, url: url.to_string(), options }).await.ok()?;
        let mut map = Limited(Vec::new());
        Stream { session, handle: loaded.resource.stream? }.copy_to(&mut map).await.ok()?;
        Some((map.0, url.into()))
    }
}

/// The index of the script: one that was on the entry's stack, or else the only one that fits.
fn script_with(place: &SourceLocation, origin: &Origin, scripts: &[ScriptParsed]) -> Option<usize> {
    let fits = |script: &ScriptParsed| {
        let lines = script.start_line..=script.end_line;
        script.url == place.url && (script.has_source_url == Some(true) || lines.contains(&place.line_number))
    };
    let on_stack = scripts.iter().position(|script| fits(script) && origin.scripts.contains(&script.script_id));
    on_stack.or_else(|| {
        let first = scripts.iter().position(fits)?;
        scripts.iter().all(|other| !fits(other) || other.hash == scripts[first].hash).then_some(first)
    })
}

/// A place in an inline script counts from the start of its document, but the map counts from that of the script.
fn within(script: &ScriptParsed, place: &SourceLocation) -> (u32, u32) {
    let start = if script.has_source_url == Some(true) { (0, 0) } else { (script.start_line, script.start_column) };
    let column = place.column_number - if place.line_number == start.0 { start.1 } else { 0 };
    [place.line_number - start.0, column].map(|number| u32::try_from(number).unwrap_or(u32::MAX)).into()
}

struct Limited(Vec<u8>);

impl Write for Limited {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > LARGEST_MAP { Ok(0) } else { self.0.write(bytes) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

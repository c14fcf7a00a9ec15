//! Typing: text goes to the field that was named or nowhere, and is read back.

use std::time::Duration;

use futures_util::FutureExt;
use futures_util::stream::{FuturesUnordered, StreamExt};
use serde::Deserialize;
use serde_json::json;
use tokio::time::sleep;

use super::devices::HeldKeys;
use super::hand::Guards;
use super::{Hand, Remark, Subject};
use crate::error::{Error, Result};
use crate::keys::{Chord, Key, Platform};

/// A field that refuses inserted text gets it again as keys, if it has no more characters than this.
const LONGEST_RETYPED: usize = 200;
const ASTRAY: &str = "does not keep the focus long enough to get the text";

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Replacement {
    /// The script has set the value.
    Done,
    Insert,
    SelectByKeys,
    /// The field is the first of a row of code boxes, which take a key each.
    IntoBoxes,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Addition {
    AtCaret,
    /// No script can move this field's caret.
    AfterEnd,
    /// The text is a date or the like, in a form that its keys would garble.
    AsValue,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ReadBack {
    outcome: Outcome,
    shown: String,
    value: Option<String>,
    was_robbed: bool,
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Outcome {
    Same,
    Reformatted,
    Different,
    /// The page took the text out of the field, and typing it again might add it twice.
    Moved,
    /// The focus was elsewhere, and the text was swallowed.
    Astray,
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Caret {
    None,
    Frame,
    Editable,
}

impl Hand<'_> {
    /// Replaces what the field holds. On a still page this takes three round trips.
    pub async fn replace_text(&self, subject: &Subject, text: &str) -> Result<Remark> {
        self.perform(async {
            let mut guards = self.fence_other_frames(subject);
            let may_retype = text.chars().count() <= LONGEST_RETYPED && !text.contains(char::is_control);
            let mut by_keys = false;
            loop {
                let way = self.select_all(subject, text).await?;
                if way == Replacement::IntoBoxes {
                    self.send_keys(subject, text).await?;
                    return judge(subject, self.read_back(subject, "act/typing.readBackAppended", text).await?);
                }
                if way != Replacement::Done {
                    if text.is_empty() || by_keys {
                        self.strike("Delete").await?;
                    }
                    if by_keys {
                        self.send_keys(subject, text).await?;
                    } else if !text.is_empty() {
                        self.delivered(self.tab.insert_text(text)).await?;
                    }
                }
                match self.read_back(subject, "act/typing.readBack", text).await? {
                    Some(read) if read.outcome == Outcome::Astray => self.wait_out(subject, ASTRAY).await?,
                    Some(read) if read.outcome == Outcome::Different && may_retype && !by_keys => {
                        if way == Replacement::Done {
                            return judge(subject, Some(read));
                        }
                        by_keys = true;
                    }
                    read => {
                        guards.forget(&subject.element.world);
                        return judge(subject, read);
                    }
                }
            }
        })
        .await
    }

    /// Adds to what the field holds, one key at a time.
    pub async fn type_keys(&self, subject: &Subject, text: &str) -> Result<Remark> {
        self.perform(async {
            let _guards = self.fence_other_frames(subject);
            match self.when_ready(subject, "act/typing.beginAppending", json!([subject.key(), text])).await? {
                Addition::AtCaret => {}
                Addition::AfterEnd => self.strike("End").await?,
                Addition::AsValue => return self.replace_text(subject, text).await,
            }
            self.send_keys(subject, text).await?;
            // A last Enter submits many a field, which then empties itself.
            if text.is_empty() || text.ends_with('\n') {
                return Ok(Remark::default());
            }
            judge(subject, self.read_back(subject, "act/typing.readBackAppended", text).await?)
        })
        .await
    }

    /// Presses Enter in the field that was just typed into.
    pub async fn submit(&self, subject: &Subject) -> Result<()> {
        self.perform(async {
            let (_guards, world) = (self.fence_other_frames(subject), &subject.element.world);
            loop {
                self.when_ready::<()>(subject, "act/typing.refocus", json!([])).await?;
                self.strike("Enter").await?;
                if self.unless_leaving(world, world.call("act/typing.finish", ())).await? != Some(false) {
                    return Ok(());
                }
                self.wait_out(subject, ASTRAY).await?;
            }
        })
        .await
    }

    /// Sends a chord to whatever has the focus, holding it for `hold`.
    pub async fn press(&self, chord: &Chord, hold: Duration) -> Result<()> {
        self.perform(self.delivered(async {
            let mut keys = HeldKeys::press(self.tab, chord.keys());
            if !hold.is_zero() {
                keys.delivered().await?;
                sleep(hold).await;
            }
            keys.release().await
        }))
        .await
    }

    /// Inserts at the caret, which has to be in something editable.
    pub async fn insert_at_caret(&self, text: &str) -> Result<()> {
        self.perform(async {
            if !self.has_caret().await? {
                let why = "nothing editable has the focus, so the text would be lost; click a field first, or use type";
                return Err(Error::ActFailed(why.into()));
            }
            self.delivered(self.tab.insert_text(text)).await
        })
        .await
    }

    async fn has_caret(&self) -> Result<bool> {
        let in_main: Caret = self.tab.ask("act/typing.caretState", ()).await?;
        if in_main != Caret::Frame {
            return Ok(in_main == Caret::Editable);
        }
        let frames = self.tab.frames();
        let mut answers: FuturesUnordered<_> = FuturesUnordered::new();
        for frame in frames.iter().skip(1) {
            answers.push(async move { self.tab.world(frame).await?.call::<Caret>("act/typing.caretState", ()).await });
        }
        while let Some(answer) = answers.next().await {
            if answer == Ok(Caret::Editable) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Any frame can take the focus. None is waited for, as one may be frozen.
    fn fence_other_frames(&self, subject: &Subject) -> Guards {
        let mut guards = Guards(vec![subject.element.world.clone()]);
        for frame in self.tab.frames().iter().filter(|frame| frame.id != *subject.element.world.frame_id()) {
            if let Some(Ok(world)) = self.tab.world(frame).now_or_never() {
                drop(world.call::<()>("act/guard.fenceText", ()));
                guards.0.push(world);
            }
        }
        guards
    }

    async fn select_all(&self, subject: &Subject, text: &str) -> Result<Replacement> {
        loop {
            let way = self.when_ready(subject, "act/typing.beginReplacing", json!([subject.key(), text])).await?;
            if way != Replacement::SelectByKeys {
                return Ok(way);
            }
            self.strike("ControlOrMeta+a").await?;
            if subject.call("act/typing.afterSelecting", json!([])).await? {
                return Ok(way);
            }
            self.wait_out(subject, ASTRAY).await?;
        }
    }

    async fn send_keys(&self, subject: &Subject, text: &str) -> Result<()> {
        let world = &subject.element.world;
        let text = text.replace("\r\n", "\n");
        for (at, character) in text.char_indices() {
            loop {
                self.when_ready::<()>(subject, "act/typing.refocus", json!([])).await?;
                match Key::typing(character) {
                    Some(key) => self.delivered(self.tab.strike(&[key])).await?,
                    None if character == '\n' => self.strike("Enter").await?,
                    None => self.delivered(self.tab.insert_text(&character.to_string())).await?,
                }
                match self.unless_leaving(world, world.call("act/typing.afterKey", ())).await? {
                    Some(true) => break,
                    Some(false) => self.note_obstacle(&subject.name, ASTRAY),
                    None if at + character.len_utf8() == text.len() => return Ok(()),
                    None => return Err(subject.failure("got only part of the text before the page navigated away")),
                }
            }
        }
        Ok(())
    }

    async fn strike(&self, chord: &str) -> Result<()> {
        self.delivered(self.tab.strike(Chord::parse(chord, Platform::LOCAL)?.keys())).await
    }

    async fn read_back(&self, subject: &Subject, function: &str, text: &str) -> Result<Option<ReadBack>> {
        let world = &subject.element.world;
        self.unless_leaving(world, world.call(function, (text,))).await
    }
}

fn judge(subject: &Subject, read: Option<ReadBack>) -> Result<Remark> {
    let Some(ReadBack { outcome, shown, value, was_robbed }) = read else {
        return Ok(Remark::noting(format!("the page left before {} could be read back", subject.name)));
    };
    match outcome {
        Outcome::Same => Ok(Remark::default()),
        Outcome::Reformatted => Ok(Remark { note: None, value }),
        Outcome::Moved => Err(subject.failure(
            "holds \"\" after typing, and the text shows beside it; take a snapshot to see whether the page took it",
        )),
        Outcome::Different | Outcome::Astray if was_robbed => Err(subject.failure(ASTRAY)),
        Outcome::Different | Outcome::Astray => {
            Err(subject.failure(format!("holds {shown} after typing: the page dropped or changed the text")))
        }
    }
}

//! Types text into the named field and no other, then reads it back.

use futures_util::FutureExt;
use futures_util::future::{join, try_join, try_join_all};
use serde::Deserialize;
use serde_json::json;

use super::driver::Guards;
use super::verdict::{Outcome, Verdict, judge};
use super::{InputDriver, Remark, Subject};
use crate::api::Result;
use crate::api::values::keys::{Chord, Key, Modifiers, Platform};

/// Longer text is not sent as keys unless that was asked for.
const MOST_KEYS: usize = 200;
const LONGEST_AMOUNT: usize = 24;

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Replacement {
    /// The script has set the value.
    Done,
    Insert,
    SelectByKeys,
    /// The field is the first of a row of code boxes, which take a key each.
    IntoBoxes,
    IntoTerminal,
    /// The control is a custom slider, which is moved with the arrow keys.
    ByArrows,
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

#[derive(Clone, Copy)]
pub(super) enum Stroke<'a> {
    Chord(&'a str),
    /// A key, pressed this many times.
    Burst(&'a str, usize),
    Character(char),
    Text(&'a str),
    /// Text followed by a `keyup`, because many filters and counters read their field only on that event.
    TextAndRelease(&'a str),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pace {
    /// The page gets a frame after each stroke.
    ByFrames,
    AtOnce,
}

/// Sends keys to one element, while guards block typing in every other frame.
pub(super) struct Typist<'a> {
    input: &'a InputDriver<'a>,
    subject: &'a Subject,
    guards: Guards,
}

impl InputDriver<'_> {
    /// Replaces what the field holds. On a still page this takes three round trips.
    pub async fn replace_text(&self, subject: &Subject, text: &str, will_review: bool) -> Result<Remark> {
        self.perform(async {
            let typist = self.typist(subject);
            let args = json!([subject.key(), text, will_review]);
            let begun = self.when_ready(subject, "act/typing.beginReplacing", args);
            let (replacement, wants_keys) = join(begun, Box::pin(self.needs_key_events(subject, text))).await;
            let verdict = match replacement? {
                Replacement::Done => typist.read_back("act/typing.readBack", text).await?,
                Replacement::Insert if wants_keys => {
                    typist.keys(text, Pace::AtOnce).await?;
                    typist.read_back("act/typing.readBack", text).await?
                }
                Replacement::Insert => typist.insert(text).await?,
                Replacement::SelectByKeys => {
                    typist.send::<()>(Stroke::Chord("ControlOrMeta+a"), "act/typing.afterSelecting", json!([])).await?;
                    typist.insert(text).await?
                }
                Replacement::IntoBoxes => {
                    typist.keys(text, Pace::ByFrames).await?;
                    typist.read_back("act/typing.readBackAppended", text).await?
                }
                Replacement::IntoTerminal => {
                    typist.lines(text).await?;
                    typist.read_back("act/typing.readBack", text).await?
                }
                Replacement::ByArrows => return self.slide(&typist, subject, text).await,
            };
            judge(subject, verdict)
        })
        .await
    }

    /// Whether to type an amount key by key. A field that checks each key may track the number itself, and restore it
    /// on blur.
    async fn needs_key_events(&self, subject: &Subject, text: &str) -> bool {
        let is_amount = text.len() <= LONGEST_AMOUNT
            && text.contains(|character: char| character.is_ascii_digit())
            && text
                .strip_prefix('-')
                .unwrap_or(text)
                .chars()
                .all(|character| matches!(character, '0'..='9' | '.' | ','));
        is_amount && self.tab.listens_for(&subject.element, "keypress").await.unwrap_or(false)
    }

    /// Adds to what the field holds, one key at a time.
    pub async fn type_keys(&self, subject: &Subject, text: &str) -> Result<Remark> {
        self.perform(async {
            let typist = self.typist(subject);
            match self.when_ready(subject, "act/typing.beginAppending", json!([subject.key(), text])).await? {
                Addition::AtCaret => {}
                Addition::AfterEnd => drop(typist.send_stroke(Stroke::Chord("End"), Pace::AtOnce).await?),
                Addition::AsValue => return self.replace_text(subject, text, false).await,
            }
            typist.keys(text, Pace::ByFrames).await?;
            // A final Enter often submits and clears the field, so there is nothing to read back.
            if text.is_empty() || text.ends_with('\n') {
                return Ok(Remark::default());
            }
            judge(subject, typist.read_back("act/typing.readBackAppended", text).await?)
        })
        .await
    }

    /// Presses Enter in the field that was just typed into.
    pub async fn submit(&self, subject: &Subject) -> Result<()> {
        self.perform(async {
            let typist = self.typist(subject);
            typist.refocus().await?;
            typist.send::<()>(Stroke::Chord("Enter"), "act/typing.finish", json!([])).await.map(drop)
        })
        .await
    }

    /// Sets a guard in every other frame, because any frame can take the focus. We wait for none, as one may be frozen.
    fn typist<'a>(&'a self, subject: &'a Subject) -> Typist<'a> {
        let guards = Guards::default();
        guards.add(&subject.element.world);
        for frame in self.tab.frames().iter().filter(|frame| frame.id != *subject.element.world.frame_id()) {
            if let Some(Ok(world)) = self.tab.world(frame).now_or_never() {
                drop(world.call::<()>("act/guard.blockText", ()));
                guards.add(&world);
            }
        }
        Typist { input: self, subject, guards }
    }
}

impl Typist<'_> {
    /// Replaces the selection with `text`.
    async fn insert(&self, text: &str) -> Result<Option<Verdict>> {
        let stroke = if text.is_empty() { Stroke::Chord("Delete") } else { Stroke::TextAndRelease(text) };
        let verdict: Option<Verdict> = self.send(stroke, "act/typing.afterInserting", json!([text])).await?;
        let has_keys = text.len() <= MOST_KEYS && text.chars().all(|character| Key::typing(character).is_some());
        if !has_keys || verdict.as_ref().is_none_or(|verdict| verdict.outcome != Outcome::Declined) {
            if verdict.is_some() {
                self.guards.forget(&self.subject.element.world);
            }
            return Ok(verdict);
        }
        // The field may need key events, which an insertion lacks. Send only those, so the text is not inserted twice.
        self.subject.call::<()>("act/typing.beginKeyEventsOnly", json!([])).await?;
        self.keys(text, Pace::ByFrames).await?;
        self.read_back("act/typing.readBack", text).await
    }

    async fn keys(&self, text: &str, pace: Pace) -> Result<()> {
        self.all(text.replace("\r\n", "\n").chars().map(Stroke::Character).collect(), pace).await
    }

    /// Each line as keys, or as text if it is long, with Enter between them.
    async fn lines(&self, text: &str) -> Result<()> {
        let mut strokes = Vec::new();
        for line in text.split('\n').map(|line| line.trim_end_matches('\r')) {
            if line.len() > MOST_KEYS {
                strokes.push(Stroke::Text(line));
            } else {
                strokes.extend(line.chars().map(Stroke::Character));
            }
            strokes.push(Stroke::Character('\n'));
        }
        strokes.pop();
        self.all(strokes, Pace::AtOnce).await
    }

    async fn all(&self, strokes: Vec<Stroke<'_>>, pace: Pace) -> Result<()> {
        self.input.expect_inputs(strokes.len());
        for (done, stroke) in strokes.iter().enumerate() {
            if self.send_stroke(*stroke, pace).await?.is_none() && done + 1 < strokes.len() {
                return Err(self.subject.failure("got only part of the text before the page navigated away"));
            }
        }
        Ok(())
    }

    /// `None` if the stroke made the page navigate or close.
    pub async fn send_stroke(&self, stroke: Stroke<'_>, pace: Pace) -> Result<Option<()>> {
        self.refocus().await?;
        self.send(stroke, "act/typing.afterKey", json!([pace == Pace::ByFrames])).await
    }

    async fn refocus(&self) -> Result<()> {
        self.input.when_ready(self.subject, "act/typing.refocus", json!([])).await
    }

    /// Sends one stroke to the focused field, and returns the result of the script `then`.
    async fn send<T: serde::de::DeserializeOwned + 'static>(
        &self,
        stroke: Stroke<'_>,
        then: &str,
        args: serde_json::Value,
    ) -> Result<Option<T>> {
        let (input, world, args) = (self.input, &self.subject.element.world, &args);
        let attempt = |is_repeat| async move {
            if is_repeat {
                self.refocus().await?;
            }
            input.delivered(self.dispatch(stroke)).await?;
            input.receipt(world, then, args.clone()).await
        };
        input.once(&self.subject.name, world, &self.guards, attempt).await
    }

    async fn dispatch(&self, stroke: Stroke<'_>) -> Result<()> {
        let tab = self.input.tab;
        match stroke {
            Stroke::Chord(chord) => tab.press_keys(Chord::parse(chord, Platform::LOCAL)?.keys()).await,
            Stroke::Burst(key, times) => {
                let key = Key::parse(key, Platform::LOCAL)?;
                let mut sent = Vec::new();
                for _ in 0..times {
                    sent.extend([tab.key_down(&key, Modifiers::NONE), tab.key_up(&key, Modifiers::NONE)]);
                }
                try_join_all(sent).await.map(drop)
            }
            Stroke::Text(text) => tab.insert_text(text).await.map(drop),
            Stroke::TextAndRelease(text) => {
                // The key is unnamed, as on a phone, so that it triggers no shortcut.
                let key = Key { name: "Unidentified".into(), code: String::new(), virtual_code: 0, location: 0 };
                try_join(tab.insert_text(text), tab.key_up(&key, Modifiers::NONE)).await.map(drop)
            }
            Stroke::Character('\n') => tab.press_keys(&[Key::parse("Enter", Platform::LOCAL)?]).await,
            Stroke::Character(character) => match Key::typing(character) {
                Some(key) => tab.press_keys(&[key]).await,
                None => tab.insert_text(&character.to_string()).await.map(drop),
            },
        }
    }

    async fn read_back(&self, function: &str, text: &str) -> Result<Option<Verdict>> {
        let world = &self.subject.element.world;
        self.input.unless_leaving(world, world.call(function, (text,))).await
    }
}

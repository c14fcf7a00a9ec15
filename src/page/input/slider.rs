//! Moves a slider that the page draws itself, by the arrow keys.

use serde::Deserialize;
use serde_json::json;

use super::typing::{Pace, Stroke, Typist};
use super::{InputDriver, Remark, Subject};
use crate::api::Result;

/// More keys than this take longer than a drag.
const MOST_STEPS: f64 = 2000.0;
/// Keys that were sent cannot be cancelled, so we send only this many at once.
const LONGEST_BURST: f64 = 100.0;
/// Steps such as 0.1 do not add up exactly.
const TOLERANCE: f64 = 1e-6;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Reading {
    now: f64,
    least: Option<f64>,
    most: Option<f64>,
    is_upright: bool,
}

impl InputDriver<'_> {
    pub(super) async fn slide(&self, typist: &Typist<'_>, slider: &Subject, text: &str) -> Result<Remark> {
        let Some(goal) = text.trim().parse().ok().filter(|goal: &f64| goal.is_finite()) else {
            return Err(slider.failure("is a slider, and takes a number"));
        };
        let read = |from: Option<f64>| slider.call::<Reading>("act/slider.read", json!([slider.key(), from]));
        let Reading { mut now, least, most, is_upright } = read(None).await?;
        if let Some(end) = least.filter(|least| goal < *least).or(most.filter(|most| goal > *most)) {
            return Err(slider.failure(format!("is a slider that ends at {end}")));
        }
        self.when_ready::<()>(slider, "act/typing.beginSliding", json!([slider.key()])).await?;
        let (mut up, mut down) = if is_upright { ("ArrowUp", "ArrowDown") } else { ("ArrowRight", "ArrowLeft") };
        // The first key shows the slider's step and direction. Each later round must get closer to the goal.
        let mut step = None;
        while (goal - now).abs() > TOLERANCE {
            let keys = step.map_or(1.0, |step: f64| ((goal - now).abs() / step).round());
            if keys > MOST_STEPS {
                return Err(slider
                    .failure(format!("stands at {now}, too many keys from {goal}"))
                    .advice("drag it closer first"));
            }
            let from = now;
            if keys > 0.0 {
                let burst = Stroke::Burst(if goal > now { up } else { down }, keys.min(LONGEST_BURST) as usize);
                typist.send_stroke(burst, Pace::ByFrames).await?;
                now = read(Some(from)).await?.now;
            }
            if step.is_none() && now == from {
                return Err(slider.failure(format!("stays at {now} on the arrow keys")).advice("drag it"));
            }
            if step.is_some() && (goal - now).abs() >= (goal - from).abs() {
                return Err(slider.failure(format!("stands at {now}, as near to {goal} as the arrow keys take it")));
            }
            if step.is_none() && (now > from) != (goal > from) {
                (up, down) = (down, up);
            }
            step = step.or(Some((now - from).abs()));
        }
        drop(slider.element.world.call::<serde::de::IgnoredAny>("act/typing.finish", ()));
        Ok(Remark::default())
    }
}

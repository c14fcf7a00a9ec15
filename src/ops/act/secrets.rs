//! Typing a stored secret.

use std::time::{Duration, UNIX_EPOCH};

use crate::api::actions::{Action, Button};
use crate::api::{Failure, Result};
use crate::formats::totp::Totp;
use crate::mask;
use crate::ops::Context;
use crate::page::input::{InputDriver, Remark, Subject};

/// A code has to hold for this long, so that the form can still be sent.
const TIME_TO_SEND: Duration = Duration::from_secs(4);

/// Every typing of a secret passes here. `input.tab` is the tab, and `field.element.world` is the frame's document.
///
/// The value goes to that one document as the argument of a call, never as keys. So it cannot reach another, whatever
/// the page does with the focus or its frames meanwhile.
pub async fn type_secret(
    cx: &Context,
    input: &InputDriver<'_>,
    field: &Subject,
    name: &str,
    will_review: bool,
) -> Result<Remark> {
    let secret = cx.service.secrets.get(name)?;
    let origin = input.origin_of(field).await?;
    if origin != secret.site {
        let place = if origin == "null" { "a frame that has no origin" } else { &origin };
        return Err(field.failure(format!("is in {place}, and the secret {name} is only for {}", secret.site)));
    }
    input.prepare_for_secret(field, secret.kind).await?;
    let text = match secret.totp()? {
        Some(totp) => lasting_code(&totp).await?,
        None => secret.value,
    };
    let frame = input.tab.frame(field.element.world.frame_id()).ok_or(Failure::document_gone())?;
    let browser = cx.browser().await?;
    input.tab.run(input.deadline.restarted(), "the page to respond", browser.admit_secret(input.tab, &frame)).await?;
    mask::remember_entered(&text);
    input.enter_secret(field, secret.kind, &text, will_review).await
}

/// The middle button pastes what was last selected, into any page.
pub fn check_pastes_no_secret(action: &Action) -> Result<()> {
    let button = match action {
        Action::Click(click) => click.button,
        Action::ClickCoords(click) => click.button,
        Action::Mouse(mouse) => mouse.button,
        _ => None,
    };
    if button != Some(Button::Middle) || !mask::was_selected() {
        return Ok(());
    }
    Err(Failure::act_failed("a secret has been selected in a page, and the middle button might paste it")
        .advice("to open a link in a new tab, click it with the modifier ControlOrMeta"))
}

/// The present code, or the next if the present one is about to lapse.
async fn lasting_code(totp: &Totp) -> Result<String> {
    loop {
        let (code, time_left) = totp.code_at(UNIX_EPOCH.elapsed().map_err(Failure::while_trying("read the clock"))?);
        if time_left >= TIME_TO_SEND.min(totp.period() / 3) {
            return Ok(code);
        }
        tokio::time::sleep(time_left).await;
    }
}

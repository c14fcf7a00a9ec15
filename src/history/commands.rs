//! Each deed as lines of a flow, and as Playwright's statements.

use super::flow::{Line, shortest};
use super::playwright::{options, string, value};
use super::target::{Control, Target};
use super::{Deed, Record, Typed, masked_url};
use crate::api::Locator;
use crate::api::actions::{Action, Click, Direction, Drag, ElementState, Mouse, MouseEvent, Press, Scroll, Type, Wait};
use crate::api::values::choice::word_for;
use crate::api::values::keys::Key;
use crate::mask::{self, Place};
use crate::text::quote::one_line;

/// Takes a text and whether it went into a password field.
type Typist<'a> = &'a mut dyn FnMut(&str, bool) -> Typed;
/// A line, and the statements that do the same. With none, Playwright has no such step.
type Command = (Line, Vec<String>);

/// An element in both languages.
struct Element<'a> {
    name: String,
    locator: String,
    target: &'a Target,
}

impl<'a> Element<'a> {
    fn of(target: &'a Target) -> Option<Self> {
        Some(Self { name: shortest(target.name.as_ref()?), locator: target.locator()?, target })
    }

    fn call(&self, method: &str, arguments: &str) -> String {
        format!("await {}.{method}({arguments});", self.locator)
    }
}

pub fn written(record: &Record<'_>, typed: Typist<'_>) -> (Vec<String>, Vec<String>) {
    let elements: Option<Vec<_>> = record.targets.iter().map(|(target, _)| Element::of(target)).collect();
    let Some(commands) = elements.and_then(|elements| commands(record, &elements, typed)) else {
        let what = match record.deed {
            Deed::Other(what) => format!("{what}, which a flow may not do"),
            Deed::Screenshot(shot) if shot.compare_base64.is_some() => {
                "a comparison with a picture that only its caller has".to_owned()
            }
            Deed::Act(action) => format!("{} on an element that has no name", action.entry().name),
            _ => "a step on an element that has no name".to_owned(),
        };
        return (vec![format!("# left out: {what}")], vec![format!("// left out: {what}")]);
    };
    let (mut lines, mut all) = (Vec::new(), Vec::new());
    for (line, statements) in commands {
        let line = line.finish();
        all.extend(
            statements.is_empty().then(|| format!("// left out: {}", one_line(&line))).into_iter().chain(statements),
        );
        lines.push(line);
    }
    (lines, all)
}

/// `None` if a flow cannot say it.
fn commands(record: &Record<'_>, elements: &[Element<'_>], typed: Typist<'_>) -> Option<Vec<Command>> {
    let on_page = |call: &str| vec![format!("await page.{call};")];
    let first = elements.first();
    let (name, root) = (first.map(|it| &it.name), first.map_or("page", |it| &it.locator));
    let command = match record.deed {
        Deed::Act(action) => return of_action(action, record, elements, typed),
        Deed::Open(url) | Deed::Navigate(url) => {
            let url = masked_url(url);
            (Line::new("navigate").with(&url), on_page(&format!("goto({})", string(&url))))
        }
        Deed::Back => (Line::new("back"), on_page("goBack()")),
        Deed::Forward => (Line::new("forward"), on_page("goForward()")),
        Deed::Reload { resend } => (Line::new("reload").switch("resend", resend), on_page("reload()")),
        Deed::Close => (Line::new("close"), on_page("close()")),
        Deed::Dialog { answer, .. } => {
            let text = answer.prompt_text.as_ref().map(|text| typed(&text.0, false));
            let line = Line::new("dialog").switch("accept", answer.accept).switch("dismiss", !answer.accept);
            let call = if answer.accept {
                format!("accept({})", text.as_ref().map(value).unwrap_or_default())
            } else {
                "dismiss()".into()
            };
            (
                line.typed_option("prompt", text.as_ref()),
                vec![format!("page.once('dialog', (dialog) => dialog.{call});")],
            )
        }
        Deed::Upload(upload) => {
            let line =
                upload.paths.iter().fold(Line::new("upload"), Line::with).option("element", upload.selector.as_ref());
            let files = serde_json::json!(upload.paths);
            let answer = format!("page.once('filechooser', (chooser) => chooser.setFiles({files}));");
            let statements = match (first, &upload.selector) {
                (Some(input), _) if upload.trigger.is_none() => vec![input.call("setInputFiles", &files.to_string())],
                (None, Some(selector)) => {
                    on_page(&format!("locator({}).first().setInputFiles({files})", string(selector)))
                }
                _ => [answer].into_iter().chain(first.map(|trigger| trigger.call("click", ""))).collect(),
            };
            (line.option(if upload.trigger.is_some() { "ref" } else { "input-ref" }, name), statements)
        }
        Deed::Download(path) => {
            // A wait for a download has to begin before the download does, which no later line can.
            let (link, path) = (first?, path?);
            let save = format!("page.waitForEvent('download').then((file) => file.saveAs({}))", string(path));
            (
                Line::new("download").with(&link.name).with(path),
                vec![format!("await Promise.all([{save}, {}.click()]);", link.locator)],
            )
        }
        Deed::SaveDocument(path) => (Line::new("download").option("as", path), Vec::new()),
        Deed::Text(read) => {
            let line = Line::new("text")
                .option("ref", name)
                .option("selector", read.selector.as_ref())
                .switch("markdown", read.markdown);
            let whole = format!("page.locator({}).first()", string(read.selector.as_deref().unwrap_or("body")));
            let statement = format!("console.log(await {}.innerText());", first.map_or(&whole, |it| &it.locator));
            (line.option("max-chars", read.max_chars).option("offset", read.offset), vec![statement])
        }
        Deed::Get => (Line::new("get").with(name?), vec![format!("await expect({root}).toBeAttached();")]),
        Deed::Table(table) => {
            let line = name.iter().filter(|_| table.element.is_some()).fold(Line::new("table"), Line::with);
            let next = elements.last().filter(|_| table.next.is_some()).map(|it| &it.name);
            (line.switch("all", table.all).option("next", next).option("max-rows", table.max_rows), Vec::new())
        }
        Deed::Screenshot(shot) if shot.compare_base64.is_some() => return None,
        Deed::Screenshot(shot) => {
            let line = Line::new("screenshot").option("ref", name).option("element", shot.selector.as_ref());
            let line = line.switch("full-page", shot.full_page).option("type", shot.image_type.as_ref().map(word_for));
            let line = line.option("clip", shot.clip).option("out", shot.path.as_ref());
            let line = line.option("compare", shot.compare.as_ref());
            let line = line.option("threshold", shot.threshold.filter(|_| shot.compare.is_some()));
            let clip = shot.clip.map(|clip| serde_json::json!(clip.0).to_string());
            let how = options([("fullPage", shot.full_page.then(|| "true".into())), ("clip", clip)]);
            let body = format!("await {root}.screenshot({how})");
            (
                line,
                vec![format!("await test.info().attach('screenshot', {{ body: {body}, contentType: 'image/png' }});")],
            )
        }
        Deed::Pdf(path) => {
            (Line::new("pdf").option("out", path), on_page("pdf({ path: test.info().outputPath('page.pdf') })"))
        }
        Deed::Emulate(setting, choice) => (Line::new("set").with(setting).with(choice), Vec::new()),
        Deed::Route(route) => {
            let body = Some(mask::text(Place::Page, route.text())).filter(|body| !body.is_empty());
            let line = Line::new("route").with(masked_url(&route.url)).option("method", route.method.as_ref());
            let line = line.option("status", route.status).option("content-type", route.content_type.as_ref());
            (line.option("body", body).option("delay-ms", route.delay_ms).switch("abort", route.abort), Vec::new())
        }
        Deed::Unroute(glob) => (glob.map(masked_url).into_iter().fold(Line::new("unroute"), Line::with), Vec::new()),
        Deed::CallTool(call) => (Line::new("call").with(&call.name).with(serde_json::json!(call.input)), Vec::new()),
        Deed::Other(_) => return None,
    };
    Some(vec![command])
}

fn of_action(
    action: &Action,
    record: &Record<'_>,
    elements: &[Element<'_>],
    typed: Typist<'_>,
) -> Option<Vec<Command>> {
    let first = elements.first();
    let simple = |command: &'static str, method: &str| {
        first.map(|it| (Line::new(command).with(&it.name), vec![it.call(method, "")]))
    };
    let command = match action {
        Action::Click(click) => of_click(click, first?),
        Action::Type(Type { secret: Some(name), submit, .. }) => of_secret(first?, name, *submit),
        Action::Type(typing) => {
            let (field, text) = (first?, typed(typing.text(), record.is_secret));
            let line = Line::new("type").with(&field.name).typing(&text).switch("submit", typing.submit);
            let entry = field.call(if typing.slowly { "pressSequentially" } else { "fill" }, &value(&text));
            let submit = typing.submit.then(|| "await page.keyboard.press('Enter');".to_owned());
            (line.switch("slowly", typing.slowly), [entry].into_iter().chain(submit).collect())
        }
        Action::InsertText(insertion) => of_insertion(&typed(&insertion.text.0, record.is_secret)),
        Action::Paste(paste) => {
            (Line::new("paste").with(&first?.name).typing(&typed(&paste.text.0, record.is_secret)), Vec::new())
        }
        Action::Press(press) if record.is_secret && !press.types_nothing() => {
            let focus = first.map(|field| (Line::new("click").with(&field.name), vec![field.call("focus", "")]));
            return Some(focus.into_iter().chain([of_insertion(&typed(&press.key.0, true))]).collect());
        }
        Action::Press(press) => of_press(press, first)?,
        Action::SelectText(selection) => {
            (Line::new("select-text").with(&first?.name).typing(&typed(&selection.text.0, false)), Vec::new())
        }
        Action::Select(select) => of_choice(first?, &select.texts()),
        Action::Check(_) => simple("check", "check")?,
        Action::Uncheck(_) => simple("uncheck", "uncheck")?,
        Action::Hover(_) => simple("hover", "hover")?,
        Action::ScrollIntoView(_) => simple("scrollintoview", "scrollIntoViewIfNeeded")?,
        Action::Fill(fill) => {
            let fields = fill.fields.iter().zip(elements).zip(&record.targets);
            let lines = (1..).zip(fields).map(|(nth, ((field, element), (target, is_secret)))| match target.control {
                _ if field.secret.is_some() => of_secret(element, field.secret.as_deref().unwrap_or_default(), false),
                _ if field.is_toggle() || target.control == Control::Toggle => {
                    let verb = if field.is_checked() == Some(true) { "check" } else { "uncheck" };
                    (Line::new(verb).with(&element.name), vec![element.call(verb, "")])
                }
                Control::NativeList | Control::DrawnList => of_choice(element, &[field.text()]),
                _ => match typed(field.text(), *is_secret) {
                    Typed::Plain(text) if nth == fill.fields.len() => of_last_field(element, &text),
                    text => {
                        (Line::new("type").with(&element.name).typing(&text), vec![element.call("fill", &value(&text))])
                    }
                },
            });
            return Some(lines.collect());
        }
        Action::Drag(drag) if elements.len() > usize::from(drag.to.is_some()) => of_drag(drag, elements),
        Action::Drag(_) => return None,
        Action::Scroll(scroll) => of_scroll(scroll, first),
        Action::ClickCoords(click) => {
            let button = click.button.as_ref().map(word_for);
            let line = Line::new("click-coords").with(click.x).with(click.y).switch("double", click.double_click);
            let how = options([
                ("button", button.as_deref().map(string)),
                ("clickCount", Some((1 + u8::from(click.double_click)).to_string())),
            ]);
            let statement = format!("await page.mouse.click({}, {}, {how});", click.x, click.y);
            (line.option("button", button).option("delay-ms", click.delay_ms), vec![statement])
        }
        Action::Mouse(mouse) => of_mouse(mouse),
        Action::Wait(wait) => of_wait(wait, first, typed)?,
        Action::Evaluate(evaluate) => {
            let script = mask::text(Place::Log, &evaluate.script);
            let line = Line::new("evaluate").option("fn", Some(&script)).option("ref", first.map(|it| &it.name));
            (line, Vec::new())
        }
        Action::Resize(size) => {
            let statement =
                format!("await page.setViewportSize({{ width: {}, height: {} }});", size.width, size.height);
            (Line::new("resize").with(size.width).with(size.height), vec![statement])
        }
        // Its steps are recorded one by one, and a close where the tab is closed.
        Action::Batch(_) | Action::Close(_) => return Some(Vec::new()),
    };
    Some(vec![command])
}

fn of_click(click: &Click, element: &Element<'_>) -> Command {
    let button = click.button.as_ref().map(word_for);
    let held = Some(click.modifiers.iter().map(word_for).collect::<Vec<_>>()).filter(|held| !held.is_empty());
    let how = options([
        ("button", button.as_deref().map(string)),
        ("modifiers", held.as_ref().map(|it| serde_json::json!(it).to_string())),
    ]);
    let line = Line::new("click").with(&element.name).switch("double", click.double_click).option("button", button);
    let line = line.option("modifiers", held.map(|held| held.join(","))).option("delay-ms", click.delay_ms);
    (line, vec![element.call(if click.double_click { "dblclick" } else { "click" }, &how)])
}

/// Only `fill` leaves its field, and a page may save only then.
fn of_last_field(field: &Element<'_>, text: &str) -> Command {
    let fields = serde_json::json!([{ "ref": field.name, "value": text }]);
    let statements = vec![field.call("fill", &string(text)), field.call("blur", ""), field.call("focus", "")];
    (Line::new("fill").option("fields", Some(fields)), statements)
}

/// Playwright has no store, so its test takes the value from the environment.
fn of_secret(field: &Element<'_>, name: &str, submit: bool) -> Command {
    let variable = value(&Typed::Variable(format!("secret_{}", name.replace(['.', '-'], "_"))));
    let entry = format!("{} // the secret {name}", field.call("fill", &variable));
    let line = Line::new("type").with(&field.name).option("secret", Some(name)).switch("submit", submit);
    (line, [entry].into_iter().chain(submit.then(|| "await page.keyboard.press('Enter');".to_owned())).collect())
}

fn of_insertion(text: &Typed) -> Command {
    (Line::new("insert-text").typing(text), vec![format!("await page.keyboard.insertText({});", value(text))])
}

fn of_press(press: &Press, element: Option<&Element<'_>>) -> Option<Command> {
    let keys = string(&press.chord().ok()?.keys().iter().map(Key::name_in_playwright).collect::<Vec<_>>().join("+"));
    let statement = element.map_or(format!("await page.keyboard.press({keys});"), |it| it.call("press", &keys));
    let line = Line::new("press").with(&press.key.0).option("ref", element.map(|it| &it.name));
    Some((line.option("delay-ms", press.delay_ms), vec![statement]))
}

fn of_choice(list: &Element<'_>, labels: &[&str]) -> Command {
    let line = labels.iter().fold(Line::new("select").with(&list.name), Line::with);
    let pick = |label: &&str| {
        let option = format!("{}.getByText({}, {{ exact: true }})", list.target.frame(), string(label));
        [list.call("click", ""), format!("await {option}.filter({{ visible: true }}).last().click();")]
    };
    match list.target.control {
        Control::NativeList => (line, vec![list.call("selectOption", &serde_json::json!(labels).to_string())]),
        _ => (line, labels.iter().flat_map(pick).collect()),
    }
}

fn of_drag(drag: &Drag, elements: &[Element<'_>]) -> Command {
    let line = elements.iter().fold(Line::new("drag"), |line, element| line.with(&element.name));
    let line = line.option("position", drag.position.as_ref().map(word_for));
    let is_plain = drag.position.is_none() && drag.offset_x.or(drag.offset_y).is_none();
    let statement = elements.get(1).filter(|_| is_plain).map(|end| elements[0].call("dragTo", &end.locator));
    (line.option("offset-x", drag.offset_x).option("offset-y", drag.offset_y), Vec::from_iter(statement))
}

fn of_scroll(scroll: &Scroll, pane: Option<&Element<'_>>) -> Command {
    const SCREEN: f64 = 600.0;
    const ALL: f64 = 1e6;
    let line = scroll.amount.iter().fold(Line::new("scroll").with(word_for(&scroll.direction)), Line::with);
    let amount = scroll.amount.unwrap_or(SCREEN);
    let (x, y) = match scroll.direction {
        Direction::Up => (0.0, -amount),
        Direction::Down => (0.0, amount),
        Direction::Left => (-amount, 0.0),
        Direction::Right => (amount, 0.0),
        Direction::Top => (0.0, -ALL),
        Direction::Bottom => (0.0, ALL),
    };
    let statements =
        pane.map(|pane| pane.call("hover", "")).into_iter().chain([format!("await page.mouse.wheel({x}, {y});")]);
    (line.option("ref", pane.map(|it| &it.name)), statements.collect())
}

fn of_mouse(mouse: &Mouse) -> Command {
    let (event, button) = (word_for(&mouse.event), mouse.button.as_ref().map(word_for));
    let line = [mouse.x, mouse.y].into_iter().flatten().fold(Line::new("mouse").with(&event), Line::with);
    let moved = mouse.x.zip(mouse.y).map(|(x, y)| format!("await page.mouse.move({x}, {y});"));
    let then = match mouse.event {
        MouseEvent::Move => None,
        MouseEvent::Wheel => Some(format!("wheel({}, {})", mouse.delta_x.unwrap_or(0.0), mouse.delta_y.unwrap_or(0.0))),
        MouseEvent::Down | MouseEvent::Up => {
            Some(format!("{event}({})", options([("button", button.as_deref().map(string))])))
        }
    };
    let line = line.option("button", button).option("delta-x", mouse.delta_x).option("delta-y", mouse.delta_y);
    (line, moved.into_iter().chain(then.map(|call| format!("await page.mouse.{call};"))).collect())
}

fn of_wait(wait: &Wait, found: Option<&Element<'_>>, typed: Typist<'_>) -> Option<Command> {
    let guessed = match (&wait.element, found) {
        (Some(Locator::Name(name)), None) => Some(Target::guessed(name)),
        _ => None,
    };
    let guessed = guessed.as_ref().and_then(Element::of);
    let element = found.or(guessed.as_ref());
    let [text, text_gone] = [&wait.text, &wait.text_gone].map(|text| text.as_ref().map(|text| typed(text, false)));
    let held = wait.value.as_ref().filter(|_| element.is_some()).map(|held| typed(&held.0, false));
    let (url, script) =
        (wait.url.as_deref().map(masked_url), wait.script.as_ref().map(|it| mask::text(Place::Log, it)));
    let load = wait.load_state.as_ref().map(word_for);
    let line = wait.selector.iter().fold(Line::new("wait"), Line::with).option("time", wait.time_ms);
    let line = line.typed_option("text", text.as_ref()).typed_option("text-gone", text_gone.as_ref());
    let line = line.option("ref", element.map(|it| &it.name)).option("state", wait.state.as_ref().map(word_for));
    let line = line.typed_option("value", held.as_ref()).option("url", url.as_ref()).option("load", load.as_ref());
    let shown = |locator: String| format!("expect({locator}.filter({{ visible: true }}).first())");
    let assertion = match wait.state.unwrap_or_default() {
        ElementState::Visible => "toBeVisible()",
        ElementState::Gone => "toBeHidden()",
        ElementState::Enabled => "toBeEnabled()",
        ElementState::Disabled => "toBeDisabled()",
        ElementState::Checked => "toBeChecked()",
        ElementState::Unchecked => "not.toBeChecked()",
    };
    let reading = |it: &Element| match it.target.control {
        Control::NativeList => {
            let labels = "(list) => [...list.selectedOptions].map((option) => option.label).join(', ')";
            format!("expect.poll(() => {}.evaluate({labels}))", it.locator)
        }
        _ => format!("expect.poll(() => {0}.inputValue().catch(() => {0}.innerText()))", it.locator),
    };
    let statements = [
        wait.time_ms.map(|time| format!("page.waitForTimeout({time})")),
        text.map(|text| shown(format!("page.getByText({})", value(&text))) + ".toBeVisible()"),
        text_gone.map(|text| shown(format!("page.getByText({})", value(&text))) + ".toBeHidden()"),
        wait.selector.as_ref().map(|css| shown(format!("page.locator({})", string(css))) + ".toBeVisible()"),
        element.map(|it| format!("expect({}).{assertion}", it.locator)),
        element.zip(held).map(|(it, held)| format!("{}.toBe({})", reading(it), value(&held))),
        url.map(|glob| format!("page.waitForURL({})", string(&glob))),
        load.map(|state| format!("page.waitForLoadState('{state}')")),
    ];
    Some((line.option("fn", script), statements.into_iter().flatten().map(|it| format!("await {it};")).collect()))
}

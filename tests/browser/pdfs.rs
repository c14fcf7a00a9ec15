//! Reading and saving the PDFs that a tab shows. Each test has a daemon of its own, as the browser keeps the extension
//! out of its PDF viewer.

use std::fs;
use std::sync::{Mutex, mpsc};

use crate::mcp::call_tool;
use crate::support::*;

/// No password opens it.
const LOCKED: &str = "%PDF-1.4
1 0 obj << /Type /Catalog /Pages 2 0 R >> endobj
2 0 obj << /Type /Pages /Kids [3 0 R] /Count 1 >> endobj
3 0 obj << /Type /Page /Parent 2 0 R /MediaBox [0 0 99 99] >> endobj
4 0 obj << /Filter /Standard /V 1 /R 2 /P -4 /O (oooooooooooooooooooooooooooooooo) /U (uuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuu) >> endobj
trailer << /Root 1 0 R /Encrypt 4 0 R /ID [(id) (id)] >>
%%EOF";

fn printed(fixture: &Fixture, html: &str) -> Vec<u8> {
    fs::read(fixture.open(html).post("/pdf", json!({}))["path"].as_str().unwrap()).unwrap()
}

fn serve(fixture: &Fixture, path: &str, pdf: impl Into<Vec<u8>>) -> String {
    let pdf = pdf.into();
    fixture.site.route(path, move |_| Response::new(200, pdf.clone()).header("Content-Type", "application/pdf"))
}

/// The reply of `text`, once no PDF is loading.
fn read(tab: &Tab, query: Value) -> Value {
    eventually_some("the PDF has loaded", || {
        Some(tab.get("/text", query.clone())).filter(|reply| !reply["note"].to_string().contains("loading"))
    })
}

fn look(tab: &Tab) -> String {
    tab.get("/look", json!({ "maxChars": 0 }))["view"].as_str().unwrap().to_owned()
}

#[test]
fn every_page_of_a_pdf_is_read_searched_and_paged() {
    let fixture = Fixture::with_config(json!({}));
    let pages: String = (1..=30).map(|page| format!("<p style='break-after: page'>Счёт {page} paid</p>")).collect();
    let tab = fixture.api.open(&serve(&fixture, "/bills.pdf", printed(&fixture, &pages)));
    let whole: Vec<_> = (1..=30).map(|page| format!("Счёт {page} paid")).collect();
    assert_eq!(read(&tab, json!({}))["text"], whole.join("\n"));
    let first = read(&tab, json!({ "maxChars": 20 }));
    let rest = read(&tab, json!({ "offset": first["nextOffset"] }));
    assert_eq!([&first, &rest].map(|part| part["text"].as_str().unwrap()).concat(), whole.join("\n"));
    assert!(look(&tab).contains("Счёт 30 paid"));
    let found = tab.snapshot_with(json!({ "query": "Счёт 17" }));
    assert!(found.contains("Счёт 17 paid") && !found.contains("Счёт 3 paid"), "{found}");
    assert_eq!(tab.snapshot().lines().count(), 1);
    assert_eq!(tab.act("clickCoords", json!({ "x": 600, "y": 300 }))["element"], "pdf \"bills.pdf\"");
    tab.act("press", json!({ "key": "PageDown" }));
}

#[test]
fn framed_pdfs_follow_the_page_in_its_order_and_the_page_hears_nothing_of_them() {
    let fixture = Fixture::with_config(json!({}));
    let [one, two, three] = ["Alder", "Birch", "Cedar"]
        .map(|word| fixture.site.cross_site(&serve(&fixture, &format!("/{word}.pdf"), printed(&fixture, word))));
    let tab = fixture.open(&format!(
        "<script>heard = []; onmessage = (event) => heard.push(event.data)</script><p>Trees</p>
        <iframe title=First src={one}></iframe><embed src={two}><object data={three}></object><iframe hidden src={one}></iframe>"
    ));
    eventually("all three are read", || read(&tab, json!({}))["text"] == "Trees\n\nAlder\n\nBirch\n\nCedar");
    assert_eq!(read(&tab, json!({ "ref": tab.ref_of("First") }))["text"], "Alder");
    assert_eq!(read(&tab, json!({ "selector": "p" }))["text"], "Trees");
    let view = look(&tab);
    assert!(view.replace("Birch.pdf", "").contains("Birch"), "{view}");
    let heard = tab.eval("JSON.stringify(heard)").to_string();
    assert!(!["Alder", "Birch", "Cedar"].iter().any(|word| heard.contains(word)), "{heard}");
}

#[test]
fn a_pdf_that_gives_no_text_says_why() {
    let fixture = Fixture::with_config(json!({}));
    let drawing = printed(&fixture, "<svg><circle r=50 /></svg>");
    for (path, pdf, reason) in [
        ("/scan.pdf", drawing, "has no text"),
        ("/locked.pdf", LOCKED.into(), "password"),
        ("/damaged.pdf", "%PDF-1.4\nnothing".into(), "damaged"),
    ] {
        let tab = fixture.api.open(&serve(&fixture, path, pdf));
        let reply = read(&tab, json!({}));
        assert!(reply["text"] == "" && reply["note"].to_string().contains(reason), "{reply}");
        assert!(look(&tab).contains(reason));
    }
}

#[test]
fn a_pdf_that_arrives_late_is_read_then() {
    let fixture = Fixture::with_config(json!({}));
    let (pdf, (release, released)) = (printed(&fixture, "Overdue"), mpsc::channel::<()>());
    let released = Mutex::new(released);
    fixture.site.route("/late.pdf", move |_| {
        released.lock().unwrap().recv().ok();
        Response::new(200, pdf.clone()).header("Content-Type", "application/pdf")
    });
    let tab = fixture.open("<iframe></iframe>");
    tab.eval("document.querySelector('iframe').src = '/late.pdf'");
    assert!(!look(&tab).contains("Overdue"));
    drop(release);
    eventually("the PDF is read", || look(&tab).contains("Overdue"));
}

#[test]
fn a_password_that_was_typed_after_a_pdf_was_read_is_masked_in_it() {
    let fixture = Fixture::with_config(json!({}));
    let tab = fixture.api.open(&serve(&fixture, "/letter.pdf", printed(&fixture, "Yours is Quince-77-Harbour today")));
    assert_eq!(read(&tab, json!({}))["text"], "Yours is Quince-77-Harbour today");
    let form = fixture.open("<input type=password aria-label=Secret>");
    form.act("type", json!({ "ref": form.ref_of("Secret"), "text": "Quince-77-Harbour" }));
    for shown in [read(&tab, json!({ "maxChars": 16 }))["text"].to_string(), look(&tab)] {
        assert!(shown.contains("Yours is") && !shown.contains("Quince"), "{shown}");
    }
}

#[test]
fn download_without_a_target_saves_what_the_tab_shows() {
    let fixture = Fixture::with_config(json!({}));
    let pdf = printed(&fixture, "Receipt");
    fixture.cli(&["open", &serve(&fixture, "/receipt.pdf", pdf.clone())]);
    let saved = |name: &str| fs::read(fixture.home().temp_root().join("downloads").join(name)).unwrap();
    assert!(fixture.cli(&["download"]).contains("receipt.pdf"));
    fixture.cli(&["download", "--as", "cli.pdf"]);
    assert!(fixture.cli(&["history"]).contains("download --as cli.pdf"));
    let flow = fixture.home().try_cli_with_input(&["run", "-"], b"download --as flow.pdf");
    assert_eq!(flow.code, Some(0), "{}", flow.stderr);
    let tab = fixture.api.open(&fixture.site.url("/receipt.pdf"));
    call_tool(fixture.home(), json!({ "action": "download", "path": "tool.pdf", "targetId": tab.id })).unwrap();
    assert!(["cli.pdf", "flow.pdf", "tool.pdf"].iter().all(|name| saved(name) == pdf));
    for words in [&["download", "a.pdf"][..], &["download", "e1", "a.pdf", "--as", "b.pdf"]] {
        assert!(fixture.try_cli(words).stderr.contains("a target and a path, or neither"));
    }
}

#[test]
fn a_page_is_not_saved_in_place_of_a_pdf_whose_link_has_expired() {
    let fixture = Fixture::with_config(json!({}));
    let pdf = Mutex::new(Some(printed(&fixture, "Once")));
    let url = fixture.site.route("/once.pdf", move |_| match pdf.lock().unwrap().take() {
        Some(pdf) => {
            Response::new(200, pdf).header("Content-Type", "application/pdf").header("Cache-Control", "no-store")
        }
        None => Response::page("Expired"),
    });
    fixture.cli(&["open", &url]);
    assert!(fixture.try_cli(&["download"]).stderr.contains("no longer gives it"));
}

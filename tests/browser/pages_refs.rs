//! A ref goes on meaning what it was shown beside, or it is refused.

use crate::support::*;

/// Draws `names` as rows, into the elements that are there or into new ones.
const LIST: &str = r#"<div id=list></div><script>
    const row = (name) => `<span>${name}</span> <small>5 seconds ago</small> <button onclick="report(this.parentNode.firstChild.textContent)">Delete</button>`;
    const redraw = (...names) => list.innerHTML = names.map((name) => `<div class=row>${row(name)}</div>`).join('');
    const recycle = (...names) => names.forEach((name, index) => list.children[index].firstChild.textContent = name);
    redraw('Oak', 'Elm', 'Ash');
    </script>"#;

/// What a click on the first `name` of `html` reported after `change`; `None` if it was refused.
fn click_after(fixture: &Fixture, html: &str, name: &str, change: &str, looks_again: bool) -> Option<Value> {
    let tab = fixture.open(html);
    let (reference, earlier) = (tab.ref_of(name), fixture.site.reports().len());
    tab.eval(&format!("void ({change})"));
    if looks_again {
        tab.snapshot();
    }
    let reply = tab.try_act("click", json!({ "ref": reference }));
    let reported = fixture.site.reports().get(earlier).cloned();
    if reported.is_none() {
        assert!(reply.error(500).contains("take a new snapshot"), "{}", reply.error(500));
    }
    tab.act("close", json!({}));
    reported
}

#[test]
fn a_row_keeps_its_ref_when_it_is_moved_redrawn_or_updated() {
    let fixture = Fixture::shared();
    for change in [
        "list.append(list.firstChild)",
        "redraw('Fir', 'Ash', 'Oak')",
        "list.querySelector('small').textContent = '2 minutes ago'",
    ] {
        for looks_again in [false, true] {
            assert_eq!(click_after(&fixture, LIST, "Delete", change, looks_again), Some(json!("Oak")), "{change}");
        }
    }
}

#[test]
fn a_row_that_went_or_took_another_record_is_refused() {
    let fixture = Fixture::shared();
    for change in
        ["recycle('Fir', 'Yew', 'Box')", "recycle('Elm', 'Oak')", "redraw('Elm', 'Ash')", "redraw('Oak', 'Oak')"]
    {
        for looks_again in [false, true] {
            assert_eq!(click_after(&fixture, LIST, "Delete", change, looks_again), None, "{change}");
        }
    }
}

#[test]
fn a_number_changes_the_meaning_unless_it_only_counts() {
    let fixture = Fixture::shared();
    for (before, after, is_same) in [
        ("Inbox (3)", "Inbox (4)", true),
        ("Delete invoice 1041", "Delete invoice 1042", false),
        ("Pay $10", "Pay $900", false),
        ("Delete 3 files", "Delete 300 files", false),
    ] {
        let html = format!("<button id=only onclick=report(1)>{before}</button>");
        let outcome = click_after(&fixture, &html, before, &format!("only.textContent = '{after}'"), false);
        assert_eq!(outcome.is_some(), is_same, "{before} to {after}");
    }
}

#[test]
fn the_same_words_with_another_purpose_are_refused() {
    let fixture = Fixture::shared();
    let link = "<a id=only href=/orders/1 onclick='return report(1), false'>Open</a>";
    assert_eq!(click_after(&fixture, link, "Open", "only.href = '/orders/2'", false), None);
    let dialog = "<div role=dialog><h2>Are you sure?</h2><p id=what>Archive the draft</p><button onclick=report(1)>Yes</button></div>";
    assert_eq!(click_after(&fixture, dialog, "Yes", "what.textContent = 'Close the account'", false), None);
    let numbered = "<table><tr><td id=first>Order 17<td><button onclick=report(1)>Ship</button><tr><td>Order 18<td><button>Ship</button></table>";
    assert_eq!(click_after(&fixture, numbered, "Ship", "first.textContent = 'Order 42'", false), None);
}

#[test]
fn deleting_a_row_of_a_recycling_list_does_not_pass_its_ref_to_the_next() {
    let fixture = Fixture::shared();
    let tab = fixture
        .open(&format!("{LIST}<script>list.onclick = () => (recycle('Elm', 'Ash'), list.lastChild.remove())</script>"));
    let delete = json!({ "ref": tab.ref_of("Delete") });
    tab.act("click", delete.clone());
    assert!(tab.try_act("click", delete).error(500).contains("another record"));
    assert_eq!(fixture.site.reports(), ["Oak"]);
}

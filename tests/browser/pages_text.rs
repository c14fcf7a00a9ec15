//! A page's prose is what a person reads there.

use crate::support::*;

fn text_of(tab: &Tab, markdown: bool) -> String {
    tab.get("/text", json!({ "markdown": markdown }))["text"].as_str().unwrap().to_owned()
}

fn plain(html: &str) -> String {
    text_of(&Fixture::shared().open(html), false)
}

fn markdown(html: &str) -> String {
    text_of(&Fixture::shared().open(html), true)
}

#[test]
fn an_article_stands_for_the_page_only_if_it_is_most_of_it() {
    assert_eq!(plain("<nav>Menu</nav><main><article>One</article><article>Two</article></main>"), "One\nTwo");
    assert_eq!(plain("<article>One</article><div><article>Two</article></div>"), "One\nTwo");
    assert_eq!(plain("<aside><article>Teaser</article></aside><main>Prices</main>"), "Prices");
    assert_eq!(plain("<main>Our opening hours<article>Tip</article></main>"), "Our opening hours\nTip");
    assert_eq!(plain("<nav>A very long menu</nav><article>Post<article>Reply</article></article>"), "Post\nReply");
    assert_eq!(plain("<main></main><div>Drawn elsewhere</div>"), "Drawn elsewhere");
}

#[test]
fn sections_that_wait_to_be_scrolled_to_are_read() {
    let html =
        "<p style=height:9000px>Top<div style=content-visibility:auto><p>Drawn late</div><p style=opacity:0>Fades in";
    assert_eq!(plain(html), "Top\n\nDrawn late\n\nFades in");
    assert_eq!(markdown(html), "Top\n\nDrawn late\n\nFades in");
}

#[test]
fn what_is_faded_out_or_folded_away_is_not_read() {
    let html = "<p>Open<p style=opacity:0>Saved<div style='position:fixed;bottom:0;opacity:0'>Undo</div>
        <div style='height:0;overflow:hidden'><p>Answer</div><details><summary>More</summary>Rest</details>";
    assert_eq!(plain(html), "Open\n\nMore");
    assert_eq!(markdown(html), "Open\n\nMore");
}

#[test]
fn numbers_that_are_drawn_apart_do_not_join() {
    let html = "<p>$5<sup>49</sup> $6<span style='position:relative;top:-6px'>95</span> 10<sup>-3</sup> 11<sub>2</sub>
        <span style=margin-right:9px>7</span><span>8</span> 1<b>00</b> H<sub>2</sub>O 2<sup>nd</sup>";
    assert_eq!(plain(html), "$5^49 $6^95 10^-3 11_2 7 8 100 H2O 2nd");
    assert_eq!(markdown(html), "$5^49 $6^95 10^-3 11_2 7 8 1**00** H2O 2nd");
}

#[test]
fn boxes_side_by_side_are_apart_unless_they_spell_a_word() {
    let style = "<style>span { display: inline-block } .wide span { width: 60px }</style>";
    assert_eq!(
        plain(&format!("{style}<p class=wide><span>3</span><span>15</span><p><span>H</span><span>i</span>")),
        "3 15\n\nHi"
    );
    assert_eq!(
        plain(
            "<div role=row style=display:flex><div role=cell>3</div><div role=cell></div><div role=cell><p>15</div></div>End"
        ),
        "3\t\t15\n\nEnd"
    );
    assert_eq!(plain("<table><tr><td><div>a</div><td>b<td><tr><td><td>c</table>d"), "a\tb\n\tc\nd");
}

#[test]
fn what_styles_add_is_read() {
    let html = "<style>.late::after { content: ' (late)' } p::before { content: '\\e901 / ' } .tip::after { content: 'Tip'; opacity: 0 }</style>
        <p class=late>Bus<p class=tip><span style=text-decoration:line-through>£9 <b>each</b></span> £7";
    assert_eq!(plain(html), "Bus (late)\n\n~~£9 each~~ £7");
    assert_eq!(markdown(html), "Bus (late)\n\n~~£9 **each**~~ £7");
}

#[test]
fn rows_are_read_in_the_order_that_is_drawn() {
    let html = "<style>div { position: absolute }</style><div style=top:40px>Second</div><div style=top:0>First</div>";
    assert_eq!(plain(html), "First\nSecond");
    assert_eq!(markdown(html), "First\n\nSecond");
}

#[test]
fn lines_that_a_style_keeps_are_kept() {
    assert_eq!(markdown("<div style='white-space:pre;font-family:monospace'># a\n  b</div>"), "```\n# a\n  b\n```");
    assert_eq!(
        markdown("<p style=white-space:pre-wrap>Dear <b>Jo</b> and  Al,\n# 1\n  Bye"),
        "Dear **Jo** and Al,\n\\# 1\n  Bye"
    );
    assert_eq!(
        markdown("<p style=white-space:pre-line>Mill Lane\n   Leeds<p>One\nline"),
        "Mill Lane\nLeeds\n\nOne line"
    );
    assert_eq!(
        plain("<p style=white-space:pre-line>Mill Lane\n   Leeds<pre>a\n  b</pre>"),
        "Mill Lane\nLeeds\n\na\n  b"
    );
}

#[test]
fn a_note_says_what_the_text_lacks() {
    let fixture = Fixture::shared();
    let note = |tab: &Tab| tab.get("/text", json!({}))["note"].as_str().unwrap_or_default().to_owned();
    assert_eq!(note(&fixture.open("<main>Post<iframe srcdoc=Advert></iframe></main>")), "");
    assert!(note(&fixture.open("<iframe srcdoc=Inside></iframe>")).contains("frame"));
    assert!(
        note(&fixture.open("<main>Post</main><dialog id=d>Sure?</dialog><script>d.showModal()</script>"))
            .contains("dialog")
    );

    let gif = b"GIF89a\x01\0\x01\0\0\0\0,\0\0\0\0\x01\0\x01\0\0\x02\0;";
    let url = fixture.site.route("/dot", |_| Response::new(200, *gif).header("Content-Type", "image/gif"));
    let tab = fixture.api.open(&url);
    assert!(note(&tab).contains("image"));
    assert!(fixture.try_cli(&["text"]).stderr.contains("image"));
}

#[test]
fn a_json_document_is_its_own_text() {
    let fixture = Fixture::shared();
    let url = fixture
        .site
        .route("/api", |_| Response::new(200, "{\"up\":\n  true}").header("Content-Type", "application/json"));
    assert_eq!(text_of(&fixture.api.open(&url), false), "{\"up\":\n  true}");
}

#[test]
fn the_closed_shadow_root_of_a_custom_element_is_read() {
    let script = "customElements.define('x-fare', class extends HTMLElement {
        connectedCallback() { this.attachShadow({ mode: 'closed' }).append('£4') } })";
    assert_eq!(plain(&format!("Fare <x-fare></x-fare><script>{script}</script>")), "Fare £4");
}

#[test]
fn the_pieces_of_a_long_text_add_up_to_it() {
    let fixture = Fixture::shared();
    let tab = fixture.open(&"<h2>Part</h2><p><s>Old</s> <a href=#a>new <b>one</b></a><table><tr><td>1<tr><td>2<td>3</table><ul><li>x<li>y</ul>".repeat(3));
    for markdown in [false, true] {
        let (mut joined, mut offset) = (String::new(), json!(0));
        while !offset.is_null() {
            let piece = tab.get("/text", json!({ "markdown": markdown, "maxChars": 5, "offset": offset }));
            joined += piece["text"].as_str().unwrap();
            offset = piece["nextOffset"].clone();
        }
        assert_eq!(joined, text_of(&tab, markdown));
    }
}

#[test]
fn cells_keep_their_ticks_and_their_lines() {
    let html = "<meta charset=utf-8><table><tr><th>Plan<th>Backups<tr><td>Pro<td><svg class='lucide lucide-check'></svg>
        <tr><td>Free<td><i class='bi bi-x'></i><tr style='text-decoration:line-through'><td>Old<td><button><i class=fa-times></i></button></table>";
    assert_eq!(plain(html), "Plan\tBackups\nPro\t✓\nFree\t✗\n~~Old~~");
    assert!(markdown(html).ends_with("| Pro | ✓ |\n| Free | ✗ |\n| ~~Old~~ | |"), "{}", markdown(html));
}

#[test]
fn small_cents_at_the_top_of_the_line_are_raised() {
    assert_eq!(plain("<b>24</b><small style='vertical-align:top'>99</small>"), "24^99");
}

#[test]
fn a_word_of_code_keeps_looks_of_its_own() {
    let html = "<meta charset=utf-8><style>.key { -webkit-text-security: disc } .ask::before { content: '$ ' } .off { display: none }</style>
        <pre><span class=ask>login</span> <span class=key>swordfish</span> <span class=n>1</span><span class=off>2</span></pre>";
    assert_eq!(plain(html), "$ login •••••••• 1");
}

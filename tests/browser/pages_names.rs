//! The rules by which an element gets its name.

use crate::support::*;

#[track_caller]
fn assert_lines(html: &str, lines: &[&str]) {
    let fixture = Fixture::shared();
    let snapshot = fixture.open(html).snapshot();
    for line in lines {
        assert!(snapshot.contains(line), "{line} is not in:\n{snapshot}");
    }
}

#[test]
fn a_list_inside_a_label_adds_its_chosen_option() {
    assert_lines(
        "<label><input type=checkbox> Repeat every <span role=listbox aria-label=Interval>
        <span role=option>day</span><span role=option aria-selected=true>week</span></span> until May</label>",
        &[r#"checkbox "Repeat every week until May""#],
    );
}

#[test]
fn what_is_made_visible_inside_something_hidden_counts() {
    assert_lines(
        "<button>Send <i style=visibility:hidden title=no>not <b>yet <u style=visibility:visible>now</u></b></i></button>",
        &[r#"button "Send now""#],
    );
}

#[test]
fn an_element_that_has_named_one_part_is_not_read_again() {
    assert_lines(
        "<h2><a href=/a aria-labelledby=maker>More</a> <a href=/b>kettles by <b id=maker>Hobb</b></a></h2>",
        &[r#"heading "Hobb kettles by""#, r#"link "kettles by Hobb""#],
    );
}

#[test]
fn a_slot_gives_what_is_in_it_and_not_its_own_label() {
    assert_lines(
        "<div><template shadowrootmode=open><button>Add <slot aria-label=Item></slot></button></template>milk</div>",
        &[r#"button "Add milk""#],
    );
}

#[test]
fn names_are_in_the_case_that_is_drawn() {
    assert_lines(
        "<button style=text-transform:uppercase>Pay <span style=text-transform:none>by eBank</span></button>
        <button style=text-transform:capitalize>don't <b>re</b>send it</button>
        <button style=text-transform:uppercase aria-label=Close>x</button>",
        &[r#""PAY by eBank""#, r#""Don't Resend It""#, r#""Close""#],
    );
}

#[test]
fn a_counter_in_alternative_text_has_its_value() {
    assert_lines(
        "<style>nav { counter-reset: step 2 } a::before { counter-increment: step; content: '>' / 'Step ' counter(step) }</style>
        <nav><a href=/a>Cart</a><a hidden>Gift</a><nav><a href=/b>Address</a></nav></nav>
        <nav><a href=/c>Pay</a><p><a href=/d>Done</a></nav>",
        &[r#""Step 3 Cart""#, r#""Step 3 Address""#, r#""Step 3 Pay""#, r#""Step 4 Done""#],
    );
}

#[test]
fn raised_cents_stay_apart_in_a_name() {
    assert_lines(
        "<a href=/a>Iron $31<sup>50</sup></a><button>1<b>0</b>0 <span>£7</span><span style=vertical-align:4px>25</span></button>",
        &[r#""Iron $31^50""#, r#""100 £7^25""#],
    );
}

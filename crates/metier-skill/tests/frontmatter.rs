#![allow(clippy::unwrap_used)]

use metier_skill::frontmatter::{entries, parse, split};

fn description(yaml: &str) -> String {
    parse(yaml).unwrap_or_else(|error| panic!("{yaml}: {error}"))["description"].as_str().unwrap().trim().to_owned()
}

#[test]
fn a_description_is_never_cut_short() {
    for (written, meant) in [
        ("Fixes issue #12 and more", "Fixes issue #12 and more"),
        ("Use when: it's late", "Use when: it's late"),
        ("One --- two", "One --- two"),
        ("First line\n  then: a #2", "First line then: a #2"),
        ("\n  Starts below: here", "Starts below: here"),
        (">-\n  Folded # kept\n  text", "Folded # kept text"),
        ("\"Quoted\" start", "\"Quoted\" start"),
        ("\"Say \"hi\" to it\"", "Say \"hi\" to it"),
        ("'It's here'", "It's here"),
        ("\"Quoted\" # a comment", "Quoted"),
        ("[Beta] Does it", "[Beta] Does it"),
        ("**Bold** start", "**Bold** start"),
        ("#1 tool", "#1 tool"),
        ("&more of it", "&more of it"),
        ("`cmd` runs", "`cmd` runs"),
    ] {
        assert_eq!(description(&format!("name: a\ndescription: {written}\nlicense: MIT\n")), meant);
    }
}

#[test]
fn any_line_of_prose_is_read_back_whole() {
    let pieces = ["a", "词", " ", ": ", " #", "'", "\"", " --- ", ",", "[", "]", "{", "}", "*", "&", "\\", "%", "- "];
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..2000 {
        let middle: String = (0..random.usize(..12)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let prose = format!("Use {middle} now");
        assert_eq!(description(&format!("description: {prose}\nname: a\n")), prose);
    }
}

#[test]
fn any_text_gives_ranges_within_it_or_an_error() {
    let pieces =
        ["---\n", "name", "description", ": ", ":", "\n", "  ", "\t", "词", "\"", "'", "[", "|", "#", "- ", "\r"];
    let mut random = fastrand::Rng::with_seed(11);
    for _ in 0..5000 {
        let text: String = (0..random.usize(..20)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        assert!(split(&text).is_none_or(|parts| text.get(parts.body).is_some()));
        assert!(entries(&text).into_iter().all(|entry| text.get(entry.key).and(text.get(entry.value)).is_some()));
        if let Err(error) = parse(&text) {
            assert!(!error.message.is_empty() && error.line >= 1, "{text:?}");
        }
    }
}

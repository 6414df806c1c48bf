use super::subject;

const PRICE: &str = "impl Order {
    fn total(&self) -> u32 {
        if self.count >= 10 { round(self.sum, |n| n / 2) } else { self.sum }
    }
}";

fn ids(code: &str) -> Vec<String> {
    subject(code).mutants.into_iter().map(|mutant| mutant.id.0).collect()
}

#[test]
fn ids_are_those_that_users_have_stored() {
    let stored = "90cab9dabad9 53013b3c23c5 15c1fdc3ae6a e0edc6628c69 4b77ba0da61b 1afe86a847dc \
        fab6bf40abb7 9f9b8957d234";
    let made = ids(PRICE).into_iter().filter(|id| stored.contains(id));
    assert_eq!(made.collect::<Vec<_>>().join(" "), stored);
}

#[test]
fn ids_outlast_formatting_and_comments() {
    let reformatted = "\u{feff}/// Doc.\r\nimpl Order { fn total(\r\n&self,\r\n) -> u32 { // Why.\r\n\
        if self . count>=10 { round(\r\n self.sum, /* é */ |n| {\r\n n/2 },\r\n) } else { self.sum } } }";
    assert_eq!(ids(reformatted), ids(PRICE));
}

#[test]
fn ids_outlast_edits_to_other_items_and_statements() {
    let grown =
        format!("fn other() -> u32 {{ n / 2 }} {}", PRICE.replace("if self", "check(); if self"));
    let grown = ids(&grown);
    assert!(ids(PRICE).iter().all(|id| grown.contains(id)));
}

#[test]
fn a_renamed_function_has_new_ids() {
    let renamed = ids(&PRICE.replace("total", "sum"));
    assert!(ids(PRICE).iter().all(|id| !renamed.contains(id)));
}

#[test]
fn a_mutant_names_its_function() {
    assert_eq!(subject(PRICE).mutants[0].function.as_deref(), Some("Order::total"));
}

#[test]
fn ids_outlast_what_a_formatter_adds_to_a_statement() {
    let plain = ids("fn f() -> T { g(|| a, 1, \"b\nc\") }");
    assert_eq!(ids("fn f() -> T { g(|| { a }, 1, \"b\r\nc\",) }"), plain);
}

#[test]
fn the_projects_own_pause_has_the_ids_that_users_have_stored() {
    assert_eq!(
        ids("fn sleep(a: u8) {} fn b() -> T { sleep(c + d); e }"),
        ["afc040e978b8", "262e6f9c7667"]
    );
}

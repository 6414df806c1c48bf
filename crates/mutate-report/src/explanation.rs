//! What tests saw with a mutant and without it, for `mutate explain`.

use mutate_core::explanation::{Explanation, Named};
use mutate_core::plural;

use crate::Style;
use crate::change::{label, place};
use crate::page::{BOLD, PLAIN, Page};
use crate::visible::inline;

pub fn explain(explanation: &Explanation, style: Style) -> String {
    let Explanation { mutant, summary, advice, calls, operands, tests_run, .. } = explanation;
    let mut page = Page::new(style.color);
    page.led_line(BOLD, place(mutant).len(), &label(mutant));
    page.gap();
    page.line(PLAIN, &inline(summary));
    page.prose(advice);
    for call in calls {
        page.gap();
        page.line(BOLD, &inline(&call.test));
        values(&mut page, "given", &call.arguments);
        if call.differs {
            values(&mut page, "without the mutant", &call.without);
            values(&mut page, "with the mutant", &call.with);
        } else {
            values(&mut page, "either way", &call.without);
        }
    }
    page.gap();
    for operand in operands.iter().filter(|it| it.values != [it.code.as_str()]) {
        page.line(PLAIN, &inline(&format!("`{}` was {}", operand.code, operand.values.join(", "))));
    }
    if let Some(file) = mutant.advice.as_ref().and_then(|it| it.test_file.as_ref()) {
        page.line(PLAIN, &inline(&format!("The best file for a new test is {file}.")));
    }
    if *tests_run > 0 {
        let all = plural(explanation.tests_that_reach, "test");
        page.line(PLAIN, &format!("Watched {tests_run} of the {all} that reached it."));
    }
    page.finish()
}

fn values(page: &mut Page, title: &str, values: &[Named]) {
    for (index, Named { name, value }) in values.iter().enumerate() {
        let (title, value) = (if index == 0 { title } else { "" }, value.as_deref());
        page.line(
            PLAIN,
            &inline(&format!("  {title:20}{name} = {}", value.unwrap_or("(cannot be printed)"))),
        );
    }
}

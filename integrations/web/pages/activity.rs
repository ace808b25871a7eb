//! The chart of how many conversations were active each day, by agent.

use std::collections::BTreeMap;

use jiff::ToSpan;
use jiff::civil::Date;
use maud::{Markup, html};

use crate::integrations::web::address::Address;
use crate::integrations::web::parts::{self, agent_class, number};
use crate::integrations::web::visit::Visit;
use crate::memory::index::Spans;
use crate::memory::time::{self, When};

const DAYS: usize = 91;
/// The size of one day's column, in the units of the drawing.
const WIDTH: usize = 10;
const HEIGHT: f64 = 100.0;

/// A conversation counts on the day that it began, and on the day that it ended. `list` is the address
/// of the list of them.
pub(super) fn chart(visit: &Visit<'_>, spans: &[Spans], list: &Address) -> Markup {
    let latest = spans.iter().flat_map(|spans| &spans.times).map(|times| *times.end()).max();
    let last_day = time::local(time::of_millisecond(latest.unwrap_or(0))).date();
    let mut days = Vec::from_iter(last_day.series(-1.day()).take(DAYS));
    days.reverse();
    let counts = counts_by_agent(spans, &days);
    let total_on = |day: usize| counts.values().map(|counts| counts[day]).sum::<usize>();
    let most = (0..days.len()).map(total_on).max().unwrap_or(0).max(1);

    let column = |day: usize| {
        let date = days[day].to_string();
        let mut top = HEIGHT;
        let bars = counts.iter().filter(|(_, counts)| counts[day] > 0).map(|(agent, counts)| {
            let height = HEIGHT * counts[day] as f64 / most as f64;
            top -= height;
            html! {
                rect.(agent_class(visit, agent)) x=(day * WIDTH + 1) width=(WIDTH - 2)
                    y=(format!("{top:.1}")) height=(format!("{height:.1}")) {
                    title { (date) ": " (counts[day]) " with " (visit.agent_name(agent)) }
                }
            }
        });
        let bars = Vec::from_iter(bars);
        // By keyboard, the list's own fields choose a day.
        let link = visit.link(&list.clone().with("since", &date).with("until", &date));
        html! { a href=(link) tabindex="-1" { @for bar in bars { (bar) } } }
    };
    html! {
        section.card.activity {
            h2 { "Conversations by day" }
            p.legend {
                @for agent in counts.keys() {
                    @let own = spans.iter().filter(|spans| spans.agent == *agent);
                    a href=(visit.link(&list.clone().with("agent", agent))) {
                        (parts::agent(visit, agent)) " " b { (number(own.map(|it| it.times.len()).sum::<usize>())) }
                    }
                }
            }
            p.axis { "At most " (number(most)) " in a day" }
            svg viewBox=(format!("0 0 {} {HEIGHT}", DAYS * WIDTH)) preserveAspectRatio="none" aria-hidden="true" {
                @for day in (0..days.len()).filter(|&day| total_on(day) > 0) { (column(day)) }
            }
            p.axis { @for day in [0, days.len() / 2, days.len() - 1] { span { (days[day].to_string()) } } }
        }
    }
}

/// For each agent, one count for each of the `days`.
fn counts_by_agent<'s>(spans: &'s [Spans], days: &[Date]) -> BTreeMap<&'s str, Vec<usize>> {
    let midnights = Vec::from_iter(days.iter().map(|&day| When::Day(day).start().as_millisecond()));
    let day_of = |time: i64| midnights.partition_point(|&midnight| midnight <= time).checked_sub(1);
    let mut by_agent = BTreeMap::new();
    for spans in spans {
        let counts = by_agent.entry(&*spans.agent).or_insert_with(|| vec![0; days.len()]);
        for times in &spans.times {
            let (first, last) = (day_of(*times.start()), day_of(*times.end()));
            for day in last.into_iter().chain(first.filter(|_| first != last)) {
                counts[day] += 1;
            }
        }
    }
    by_agent
}

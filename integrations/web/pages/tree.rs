//! A project of the notebook as a tree. The script draws the arrows, since only it knows where the
//! nodes have come to lie.

use maud::{Markup, html};

use super::record::{state, tone_of};
use crate::integrations::web::address::Address;
use crate::integrations::web::parts::{badge, number};
use crate::integrations::web::visit::Visit;
use crate::memory::notebook::tree::{Branch, Node, Tree};

/// With more attempts than this, all but the branch that is being worked start folded.
const MOST_UNFOLDED: usize = 60;
/// With more than this, a served page leaves out what is folded, and stays light.
const MOST_HELD: usize = 1000;
/// Questions that lie deeper are set in no further.
const DEEPEST: usize = 8;

struct Drawing<'d> {
    visit: &'d Visit<'d>,
    tree: &'d Tree,
    selected: Option<&'d str>,
}

pub(super) fn render(visit: &Visit<'_>, tree: &Tree, selected: Option<&str>) -> Markup {
    let drawing = Drawing { visit, tree, selected };
    let name = &tree.overview.name;
    html! {
        nav #tree.card aria-label="Questions and attempts" {
            svg.arrows aria-hidden="true" {
                defs {
                    @for kind in ["replaces", "prompts"] {
                        marker #(format!("head-{kind}")) viewBox="0 0 8 8" refX="7" refY="4" markerWidth="6"
                            markerHeight="6" orient="auto" { path d="M0 0L8 4L0 8z" {} }
                    }
                }
                g {}
            }
            a.node.root href=(visit.link(&Address::of(&["notebook", name]))) data-label="" data-swap
                aria-current=[selected.is_none().then_some("true")] {
                span.label { (name) } span.headline { "The digest of the whole project" }
            }
            ul { (drawing.branches(&tree.branches, 0)) }
            @if !tree.shared.is_empty() {
                h2 { "Defects and requests" }
                ul.apart { @for node in &tree.shared { li { (drawing.node(node, "shared", html! {}, true)) } } }
            }
            p.key {
                span.replaces { "replaced by" }
                span.prompts { "prompted the selected attempt" }
            }
        }
    }
}

/// How many attempts in the `branches` have each verdict.
pub(super) fn tally(branches: &[Branch]) -> Markup {
    html! {
        @for (state, count) in Branch::tally(branches) {
            (badge(tone_of(state), &format!("{} {}", number(count), state.to_lowercase()))) " "
        }
    }
}

fn fold(is_open: bool, name: &str) -> Markup {
    html! { button.fold type="button" aria-expanded=(is_open) aria-label=(name) {} }
}

impl Drawing<'_> {
    /// Each question at `depth` is followed in `branches` by those that serve it.
    fn branches(&self, branches: &[Branch], depth: usize) -> Markup {
        html! {
            @for family in branches.chunk_by(|_, next| next.depth > depth && depth < DEEPEST) {
                (self.family(family, depth))
            }
        }
    }

    /// A question, which is the first of the `family`, with all that lies under it.
    fn family(&self, family: &[Branch], depth: usize) -> Markup {
        let (own, below) = (&family[0], &family[1..]);
        let attempts = self.tree.overview.attempts;
        let mut nodes = family.iter().flat_map(Branch::nodes);
        let has_selected = nodes.any(|node| Some(&*node.label) == self.selected);
        let is_open = attempts <= MOST_UNFOLDED || own.is_worked || has_selected;
        let has_children = !own.attempts.is_empty() || !below.is_empty();
        let is_held = is_open || attempts <= MOST_HELD || self.visit.is_file();

        let is_position =
            self.tree.overview.position.as_ref().is_some_and(|it| it.label == own.question.label);
        let notes = html! {
            @if is_position { (badge("here", "being worked")) }
            span.tally { (tally(family)) }
        };
        html! {
            li.question {
                @if has_children && is_held { (fold(is_open, &format!("What is under {}", own.question.label))) }
                (self.node(&own.question, "asks", notes, is_held))
                @if has_children && is_held {
                    ul hidden[!is_open] {
                        (self.attempts(own, attempts > MOST_UNFOLDED && !below.is_empty() && !is_position))
                        (self.branches(below, depth + 1))
                    }
                }
            }
        }
    }

    /// Those of a question that only leads to others are folded together, so as not to bury those.
    fn attempts(&self, own: &Branch, are_folded: bool) -> Markup {
        let items = html! { @for attempt in &own.attempts { li { (self.node(attempt, "attempt", html! {}, true)) } } };
        if !are_folded || own.attempts.len() < 2 {
            return items;
        }
        html! {
            li.question {
                (fold(false, &format!("The attempts of {}", own.question.label)))
                div.node.group {
                    (number(own.attempts.len())) " attempts" span.tally { (tally(std::slice::from_ref(own))) }
                }
                ul hidden { (items) }
            }
        }
    }

    /// If `is_held`, selecting it changes only the pane. Otherwise the page is loaded again, unfolded there.
    fn node(&self, node: &Node, class: &str, notes: Markup, is_held: bool) -> Markup {
        let link = self.visit.link(&Address::of_record(&self.tree.overview.name, &node.label));
        html! {
            a.node.(class).(tone_of(&node.state)) href=(link) data-label=(node.label) data-swap[is_held]
                data-replaced-by=[(!node.replaced_by.is_empty()).then(|| node.replaced_by.join(","))]
                data-prompted-by=[node.prompted_by.as_deref()]
                aria-current=[(self.selected == Some(&node.label)).then_some("true")] {
                span.label { (node.label) }
                span.headline { (node.headline) }
                (state(&node.state))
                span.notes {
                    @if !node.replaced_by.is_empty() { span { "replaced by " (node.replaced_by.join(", ")) } }
                    @for caveat in &node.caveats { span { (caveat) } }
                    (notes)
                }
            }
        }
    }
}

//! Turns of other sessions that bear on a prompt. Nobody asked for them, so a doubtful one is left
//! out: the prompt's distinctive words must mostly be there.

use foldhash::HashMap;

use super::matches::rarity;
use super::{Hit, Query};
use crate::memory::index::{Index, Indexed, Pattern, Place, Stored};
use crate::memory::turn::Role;

/// How many turns are looked at, of which some may have been given before.
const CANDIDATES: usize = 12;

#[derive(Default)]
struct Evidence {
    weight: f32,
    terms: usize,
    /// Whether it holds a name from code that few turns hold.
    has_name: bool,
    is_tool: bool,
    words: f32,
}

/// The assistant's last word on the prompt at `place`.
fn answer_to(index: &Index, place: Place) -> Indexed<Option<Stored>> {
    let mut answer = None;
    index.each_turn(place.session(), place.turn() + 1..place.turn() + 80, |turn| {
        let role = turn.role;
        if role == Role::Assistant {
            answer = Some(turn);
        }
        role != Role::User
    })?;
    Ok(answer)
}

/// The turns of `project`, outside the session `current`, that match `prompt`, best first.
pub(crate) fn turns(
    index: &Index,
    project: &str,
    current: &str,
    prompt: &Query,
) -> Indexed<Vec<Hit>> {
    let mut scope = index.scope(Some(project))?;
    if let Some(id) = index.id_of(current)? {
        scope.sessions.remove(&id);
    }
    let all = scope.turns();
    let common = (all / 10).clamp(30, 600);
    let (mut found, mut total, mut count) = (HashMap::<Place, Evidence>::default(), 0.0, 0);
    for term in prompt.topic().take(24) {
        let postings = index.postings(
            &scope,
            &Pattern::of(if term.is_name && !term.pairs.is_empty() {
                &term.pairs
            } else {
                &term.parts
            }),
            common,
        )?;
        let stand_ins = term.stand_ins.iter().filter(|_| postings.is_empty()).take(24);
        let stand_ins = stand_ins
            .map(|it| index.postings(&scope, &Pattern::of(it), common))
            .collect::<Indexed<Vec<_>>>()?;
        for postings in if stand_ins.is_empty() { vec![postings] } else { stand_ins }
            .iter()
            .filter(|it| it.len() < common)
        {
            // A small memory says little of how rare a word is, so it is taken for a larger one.
            let weight = rarity(postings.len().max(1), all.max(1000));
            (total, count) = (total + weight, count + 1);
            for posting in postings {
                let evidence = found.entry(posting.place()).or_default();
                (evidence.weight, evidence.terms) = (evidence.weight + weight, evidence.terms + 1);
                (evidence.is_tool, evidence.words) =
                    (posting.role() == Role::Tool, posting.words());
                evidence.has_name |=
                    term.is_name && term.text.len() > 7 && postings.len() < common / 2;
            }
        }
    }
    let only_word = prompt.topic().count() == 1 && count == 1;
    let is_enough = |it: &Evidence| {
        // A long text holds a few of any words by chance.
        let by_chance = (it.words / 150.0).log2().max(0.0) as usize + usize::from(it.is_tool);
        let (terms, share) = (it.terms.saturating_sub(by_chance), it.weight / total);
        (it.has_name && share >= 0.15)
            || (terms >= 2 && share >= 0.45)
            || (terms >= 4 && share >= 0.25)
            || (only_word && terms == 1)
    };
    let score = |it: &Evidence| it.weight / total - if it.is_tool { 0.3 } else { 0.0 };
    let mut found: Vec<_> = found
        .iter()
        .filter(|(_, it)| is_enough(it))
        .map(|(place, it)| (score(it), *place))
        .collect();
    found.sort_by(|a, b| {
        b.0.total_cmp(&a.0).then(b.1.session().cmp(&a.1.session())).then(a.1.cmp(&b.1))
    });

    let mut hits = Vec::new();
    for (score, place) in found.into_iter().take(CANDIDATES) {
        let (session, turn) = (index.entry(place.session())?, index.turn(place)?);
        let is_prompt = turn.as_ref().is_some_and(|it| it.role == Role::User);
        let answer = if is_prompt { answer_to(index, place)? } else { None };
        // "Done." adds nothing to what was asked.
        let turns = turn.into_iter().chain(answer.filter(|it| it.text.len() > 20));
        hits.extend(turns.map(|turn| Hit { session: session.clone(), turn, score }));
    }
    Ok(hits)
}

impl Query {
    /// The terms that tell what a prompt is about.
    fn topic(&self) -> impl Iterator<Item = &super::query::Term> {
        self.terms.iter().filter(|it| {
            !it.is_everyday
                && it.text.len() > 2
                && (it.text.len() > 3 || it.text.parse::<u32>().is_err())
        })
    }

    /// Whether anything could be related to it, which is known without the index.
    pub(crate) fn has_topic(&self) -> bool {
        self.topic().next().is_some()
    }
}

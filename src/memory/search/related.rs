//! Turns of other sessions that bear on a prompt. Nobody asked for them, so a doubtful one is left
//! out: it must hold more of the prompt's distinctive words than chance would give it.

use foldhash::HashMap;

use super::matches::rarity;
use super::{Hit, Query};
use crate::memory::index::{Index, Indexed, Pattern, Place, Stored};
use crate::memory::turn::Role;

/// How many turns are looked at, of which some may have been given before.
const CANDIDATES: usize = 12;

/// A small memory says little of how rare a word is, so it is taken to have this many turns.
const LEAST: usize = 4000;

/// One distinctive word of the prompt.
struct Clue {
    weight: f32,
    /// Whether it is a name from code that few turns hold.
    is_name: bool,
    turns: usize,
}

/// Which clues a text holds.
#[derive(Clone, Copy)]
struct Evidence {
    /// A bit for each.
    clues: u64,
    role: Role,
    words: f32,
}

struct Judge {
    clues: Vec<Clue>,
    /// How many turns there are to find them in.
    turns: usize,
}

impl Judge {
    /// The share of the clues' weight that a text holds, if that is enough to call it related.
    fn share(&self, text: Evidence) -> Option<f32> {
        let held = || {
            self.clues
                .iter()
                .enumerate()
                .filter(move |(at, _)| text.clues >> at & 1 == 1)
                .map(|it| it.1)
        };
        let (weight, count) = (held().map(|it| it.weight).sum::<f32>(), held().count());
        let share = weight / self.clues.iter().map(|it| it.weight).sum::<f32>();
        // The logarithm of how many texts of this length would hold as many of the clues by chance.
        let choices: f32 =
            (0..count).map(|at| ((self.clues.len() - at) as f32 / (at + 1) as f32).ln()).sum();
        let by_chance =
            (self.turns as f32).ln() + choices + count as f32 * (text.words / 25.0).max(1.0).ln()
                - weight;
        let is_short = text.role != Role::Tool && text.words < 150.0;
        let is_enough = match count {
            _ if held().any(|it| it.is_name) => share >= 0.15,
            1 => self.clues.len() == 1 && self.clues[0].turns <= 8 && is_short,
            _ if share > 0.95 && is_short => true,
            2 => share >= 0.38 && by_chance < -3.0,
            _ => share >= 0.25 && by_chance < -2.0,
        };
        is_enough.then_some(share)
    }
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
    let (mut found, mut judge) =
        (HashMap::<Place, Evidence>::default(), Judge { clues: Vec::new(), turns: all.max(LEAST) });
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
            .take(64 - judge.clues.len())
        {
            for posting in postings {
                let evidence = Evidence { clues: 0, role: posting.role(), words: posting.words() };
                found.entry(posting.place()).or_insert(evidence).clues |= 1 << judge.clues.len();
            }
            let is_name = term.is_name && term.text.len() > 7 && postings.len() < common / 2;
            judge.clues.push(Clue {
                weight: rarity(postings.len().max(1), judge.turns),
                is_name,
                turns: postings.len(),
            });
        }
    }
    let score = |(&place, &own): (&Place, &Evidence)| {
        // A prompt and the answer that follows it are read together.
        let answer = place
            .moved(1)
            .and_then(|it| found.get(&it))
            .filter(|it| (own.role, it.role) == (Role::User, Role::Assistant));
        let both = answer.map(|it| Evidence {
            clues: own.clues | it.clues,
            words: own.words + it.words,
            ..own
        });
        let share = both.and_then(|it| judge.share(it)).or_else(|| judge.share(own))?;
        Some((if own.role == Role::Tool { share * 0.75 } else { share }, place))
    };
    let mut found: Vec<_> = found.iter().filter_map(score).collect();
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

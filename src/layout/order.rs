//! Gives each sheet its place: depth first from the root's, each where it is first referred to.

use super::builder::Draft;
use super::{Holds, Plan, Slot, SlotId, Table};
use crate::json::Type;
use crate::schema::Schema;

pub(super) fn finish(schema: Schema, mut draft: Draft) -> Plan {
    let (order, any_loose) = visit(&draft);
    let mut places = vec![usize::MAX; draft.tables.len()];
    for (place, &table) in order.iter().enumerate() {
        places[table] = place;
    }
    for slot in &mut draft.slots {
        if let Slot::Value { place } | Slot::Object { place, .. } | Slot::Array { place, .. } = slot
        {
            *place = places[*place];
        }
    }
    let mut numbered: Vec<_> = places.into_iter().zip(draft.tables).collect();
    numbered.sort_unstable_by_key(|(place, _)| *place);
    let mut tables: Vec<_> =
        numbered.into_iter().take(order.len()).map(|(_, table)| table).collect();
    if let Some(root) = tables.first_mut() {
        root.nested = draft.root_is_kind;
    }

    let any_text =
        tables.iter().flat_map(|table| &table.columns).any(|column| column.types.has(Type::String));
    let own = tables.len();
    tables.push(Table::new("_instances".into(), Holds::Instances));
    tables.push(Table::new("_runs".into(), Holds::Runs));
    // Those of the two that the schema gives come first.
    let instances = if any_text && !any_loose { own + 1 } else { own };
    let runs = if instances == own { own + 1 } else { own };
    // Elements of `prefixItems` may need both, but move no sheet from the place it has in draft-07.
    let given =
        if any_loose || draft.has_prefix_items { own + 2 } else { own + usize::from(any_text) };
    tables.swap(own, instances);
    let Draft { root, slots, frames, .. } = draft;
    Plan { schema, root, slots, frames, tables, given, instances, runs }
}

/// The tables in order, and whether a loose place is reachable.
fn visit(draft: &Draft) -> (Vec<usize>, bool) {
    let mut order = Vec::new();
    let mut any_loose = false;
    let mut seen = vec![false; draft.tables.len()];
    // How many of each slot's references are done with. A split that is met again while its
    // branches are being visited takes the rest of them there and then.
    let mut done = vec![0; draft.slots.len()];
    // The slots being visited, and how many of its references each has entered.
    let mut path: Vec<(SlotId, usize)> = Vec::new();
    let mut entering = Some(draft.root);
    loop {
        match entering.map(|id| (id, &draft.slots[id])) {
            None => drop(path.pop()),
            Some((_, Slot::Loose)) => any_loose = true,
            Some((_, Slot::Nothing)) => {}
            Some((
                id,
                Slot::Elements(_) | Slot::AfterPrefix { .. } | Slot::Split(_) | Slot::ByType(_),
            )) => path.push((id, 0)),
            Some((
                id,
                Slot::Value { place } | Slot::Object { place, .. } | Slot::Array { place, .. },
            )) => {
                if !std::mem::replace(&mut seen[*place], true) {
                    order.push(*place);
                    path.push((id, 0));
                }
            }
        }
        let Some((id, entered)) = path.last_mut() else { return (order, any_loose) };
        let next = done[*id].max(*entered);
        done[*id] = next;
        *entered = next + 1;
        entering = match &draft.slots[*id] {
            Slot::Split(choices) => choices.get(next).map(|choice| choice.slot),
            Slot::Elements(slot) | Slot::AfterPrefix { slot, .. } => (next == 0).then_some(*slot),
            Slot::Object { place, .. } | Slot::Array { place, .. } => {
                draft.refers[*place].get(next).copied()
            }
            Slot::ByType(slots) => slots.get(next).copied(),
            Slot::Loose | Slot::Nothing | Slot::Value { .. } => None,
        };
    }
}

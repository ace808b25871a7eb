//! The plan for values that have no schema: one pass over all of them, on all cores.

use super::batches::{self, Batch, Values};
use super::{Worker, lay_out};
use crate::Error;
use crate::layout::{Plan, Purpose};
use crate::schema::infer::Shape;
use crate::schema::saved;

impl Worker {
    /// Adds each value of `batch` to `shape`, up to the first that is not JSON.
    pub(crate) fn observe(&mut self, batch: &Batch, shape: &mut Shape) -> Result<(), Error> {
        batch.values().try_for_each(|(position, value)| {
            self.tape.parse(value).map_err(|fault| Error::from_fault(&fault).of_value(position))?;
            shape.add(self.tape.root());
            Ok(())
        })
    }
}

/// `refusal` words the fault of a value that is not JSON.
pub(crate) fn shape_of<V: Values + ?Sized>(
    values: &mut V,
    refusal: impl Fn(&Batch, &Error) -> V::Error,
) -> Result<Shape, V::Error> {
    let mut all = Shape::default();
    batches::run(
        values,
        0,
        || (Shape::default(), None),
        |worker, batch, (shape, fault)| *fault = worker.observe(batch, shape).err(),
        |_, batch, (shape, fault)| {
            all.merge(std::mem::take(shape));
            fault.as_ref().map_or(Ok(()), |error| Err(refusal(batch, error)))
        },
    )?;
    Ok(all)
}

/// The plan of the deepest schema for `shape` that keeps within the limits.
pub(crate) fn plan_of(shape: Shape, title: &str, purpose: Purpose) -> Plan {
    let plan = shape.schemas(title).find_map(|mut schema| {
        if purpose == Purpose::Queries {
            schema = saved::with_types_listed(schema.as_bytes());
        }
        lay_out(schema.as_bytes(), purpose).ok()
    });
    plan.expect("the last schema only names a type")
}

//! The plan for values that have no schema: one pass over all of them, on all cores.

use super::batches::{self, Batch, Values};
use super::{Worker, lay_out};
use crate::Error;
use crate::layout::{Plan, Purpose};
use crate::schema::infer::{Mixed, Shape};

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

pub(crate) fn plan_of(shape: Shape, title: &str, purpose: Purpose) -> Plan {
    let mut schemas = shape
        .schemas(title, if purpose == Purpose::Sheets { Mixed::Branches } else { Mixed::Listed });
    schemas
        .find_map(|schema| lay_out(schema.as_bytes(), purpose).ok())
        .expect("the last schema only names a type")
}

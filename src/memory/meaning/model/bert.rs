//! The BERT encoder, which turns the tokens of a text into one vector.
//!
//! A matrix here has one row for each token. The tokens of all the texts of a batch follow each
//! other without padding, since only attention needs to know where a text ends.

use std::ops::Range;
use std::path::Path;

use ndarray::linalg::general_mat_mul;
use ndarray::{Array2, ArrayView2, AxisDescription, Slice};

use super::Result;
use super::weights::{Tensor, Weights};

#[derive(Clone, Copy)]
pub(super) struct Shape {
    /// How many numbers stand for a token, and for a text.
    pub(super) width: usize,
    /// The same inside the feed-forward part of a layer.
    pub(super) inner_width: usize,
    pub(super) heads: usize,
    pub(super) layers: usize,
    /// Keeps a normalisation from dividing by zero.
    pub(super) epsilon: f32,
    pub(super) pooling: Pooling,
}

/// How the vectors of a text's tokens become one.
#[derive(Clone, Copy)]
pub(super) enum Pooling {
    Mean,
    FirstToken,
}

/// The parameters of a linear map, or of a normalisation.
#[derive(Clone, Copy)]
struct Affine {
    weight: Tensor,
    bias: Tensor,
}

struct Layer {
    query: Affine,
    key: Affine,
    value: Affine,
    attention_output: Affine,
    attention_norm: Affine,
    intermediate: Affine,
    output: Affine,
    output_norm: Affine,
}

pub(super) struct Bert {
    weights: Weights,
    shape: Shape,
    words: Tensor,
    positions: Tensor,
    token_types: Tensor,
    input_norm: Affine,
    layers: Vec<Layer>,
}

impl Bert {
    /// Finds every tensor that a model of this shape needs, and reads none yet.
    pub(super) fn open(path: &Path, shape: Shape) -> Result<Self> {
        let weights = Weights::open(path)?;
        let Shape { width, inner_width, .. } = shape;
        let affine = |name: &str, rows: usize, columns: usize, outputs: usize| -> Result<Affine> {
            Ok(Affine {
                weight: weights.find(&format!("{name}.weight"), Some(rows), columns)?,
                bias: weights.find(&format!("{name}.bias"), Some(1), outputs)?,
            })
        };
        let linear = |name: String, inputs, outputs| affine(&name, outputs, inputs, outputs);
        let norm = |name: String| affine(&format!("{name}.LayerNorm"), 1, width, width);
        let table = |name: &str| weights.find(&format!("embeddings.{name}.weight"), None, width);

        let mut layers = Vec::new();
        for number in 0..shape.layers {
            let name = |part: &str| format!("encoder.layer.{number}.{part}");
            layers.push(Layer {
                query: linear(name("attention.self.query"), width, width)?,
                key: linear(name("attention.self.key"), width, width)?,
                value: linear(name("attention.self.value"), width, width)?,
                attention_output: linear(name("attention.output.dense"), width, width)?,
                attention_norm: norm(name("attention.output"))?,
                intermediate: linear(name("intermediate.dense"), width, inner_width)?,
                output: linear(name("output.dense"), inner_width, width)?,
                output_norm: norm(name("output"))?,
            });
        }
        Ok(Self {
            words: table("word_embeddings")?,
            positions: table("position_embeddings")?,
            token_types: table("token_type_embeddings")?,
            input_norm: norm("embeddings".into())?,
            layers,
            shape,
            weights,
        })
    }

    /// Fails if some text could need an embedding that the model lacks.
    pub(super) fn check_covers(&self, highest_token: u32, most_tokens: usize) -> Result<()> {
        if highest_token as usize >= self.words.rows {
            return Err(self
                .weights
                .fault("it has fewer embeddings than the tokenizer has tokens"));
        }
        if most_tokens > self.positions.rows {
            return Err(self.weights.fault("it has fewer positions than its config says"));
        }
        Ok(())
    }

    /// Gives each text, which is a list of tokens, a vector of length one.
    pub(super) fn embed(&self, texts: &[Vec<u32>]) -> Result<Vec<Vec<f32>>> {
        let mut spans = Vec::new();
        let mut tokens = 0;
        for text in texts {
            spans.push(tokens..tokens + text.len());
            tokens += text.len();
        }
        let mut pass = Pass { bert: self, buffer: Vec::new() };
        let mut states = pass.look_up(texts, tokens)?;
        for layer in &self.layers {
            states = pass.layer(layer, &states, &spans)?;
        }
        spans.into_iter().map(|span| self.pool(&states, span)).collect()
    }

    fn pool(&self, states: &Array2<f32>, span: Range<usize>) -> Result<Vec<f32>> {
        let counted = match self.shape.pooling {
            Pooling::Mean => span.len(),
            Pooling::FirstToken => 1,
        };
        let mut vector = vec![0.0; self.shape.width];
        for token in span.take(counted) {
            add(&mut vector, states.row(token).as_slice().expect(IN_ROW_ORDER));
        }
        let length = vector.iter().map(|value| value * value).sum::<f32>().sqrt();
        if !length.is_finite() {
            return Err(self.weights.fault("it gives values that are not numbers"));
        }
        Ok(vector.iter().map(|value| value / length.max(f32::MIN_POSITIVE)).collect())
    }
}

const IN_ROW_ORDER: &str = "each matrix is made row by row, in the size of its tensor";

fn values_of(matrix: &mut Array2<f32>) -> &mut [f32] {
    matrix.as_slice_mut().expect(IN_ROW_ORDER)
}

/// One run of the model over a batch.
struct Pass<'b> {
    bert: &'b Bert,
    /// It holds the tensor that was read last.
    buffer: Vec<f32>,
}

impl Pass<'_> {
    fn read(&mut self, tensor: Tensor) -> Result<&[f32]> {
        self.bert.weights.read(tensor, &mut self.buffer)
    }

    /// Reads only those rows of the tables of embeddings that these tokens need.
    fn look_up(&mut self, texts: &[Vec<u32>], tokens: usize) -> Result<Array2<f32>> {
        let bert = self.bert;
        let mut states = Array2::zeros((tokens, bert.shape.width));
        let rows = values_of(&mut states).chunks_exact_mut(bert.shape.width);
        let placed_tokens = texts.iter().flat_map(|text| text.iter().enumerate());
        for (state, (position, &token)) in rows.zip(placed_tokens) {
            let parts = [
                bert.words.row(token as usize),
                bert.positions.row(position),
                bert.token_types.row(0),
            ];
            for part in parts {
                let lacking = || format!("it has no embedding for token {token} at {position}");
                add(state, self.read(part.ok_or_else(|| bert.weights.fault(lacking()))?)?);
            }
        }
        self.normalise(bert.input_norm, &mut states)?;
        Ok(states)
    }

    fn layer(
        &mut self,
        layer: &Layer,
        input: &Array2<f32>,
        spans: &[Range<usize>],
    ) -> Result<Array2<f32>> {
        let attended = self.attend(layer, input, spans)?;
        let mut middle = self.linear(layer.attention_output, &attended)?;
        add(values_of(&mut middle), input.as_slice().expect(IN_ROW_ORDER));
        self.normalise(layer.attention_norm, &mut middle)?;

        let mut inner = self.linear(layer.intermediate, &middle)?;
        for value in values_of(&mut inner) {
            *value = gelu(*value);
        }
        let mut output = self.linear(layer.output, &inner)?;
        add(values_of(&mut output), values_of(&mut middle));
        self.normalise(layer.output_norm, &mut output)?;
        Ok(output)
    }

    /// Lets each token take in the other tokens of its own text.
    fn attend(
        &mut self,
        layer: &Layer,
        input: &Array2<f32>,
        spans: &[Range<usize>],
    ) -> Result<Array2<f32>> {
        let queries = self.linear(layer.query, input)?;
        let keys = self.linear(layer.key, input)?;
        let values = self.linear(layer.value, input)?;
        let Shape { width, heads, .. } = self.bert.shape;
        let head_width = width / heads;
        let scale = 1.0 / (head_width as f32).sqrt();

        let mut output = Array2::zeros(input.dim());
        for span in spans.iter().filter(|span| !span.is_empty()) {
            let mut scores = Array2::zeros((span.len(), span.len()));
            for head in 0..heads {
                // The rows of this text, and the columns of this head.
                let ranges = [span.clone(), head * head_width..(head + 1) * head_width];
                let part = |axis: AxisDescription| Slice::from(ranges[axis.axis.index()].clone());
                let own_queries = queries.slice_each_axis(part);
                let own_keys = keys.slice_each_axis(part);
                general_mat_mul(scale, &own_queries, &own_keys.t(), 0.0, &mut scores);
                values_of(&mut scores).chunks_exact_mut(span.len()).for_each(softmax);
                let mut own_output = output.slice_each_axis_mut(part);
                general_mat_mul(1.0, &scores, &values.slice_each_axis(part), 0.0, &mut own_output);
            }
        }
        Ok(output)
    }

    fn linear(&mut self, map: Affine, input: &Array2<f32>) -> Result<Array2<f32>> {
        let Tensor { rows: outputs, columns: inputs, .. } = map.weight;
        let biases = self.read(map.bias)?.repeat(input.nrows());
        let mut output =
            Array2::from_shape_vec((input.nrows(), outputs), biases).expect(IN_ROW_ORDER);
        let weight =
            ArrayView2::from_shape((outputs, inputs), self.read(map.weight)?).expect(IN_ROW_ORDER);
        general_mat_mul(1.0, input, &weight.t(), 1.0, &mut output);
        Ok(output)
    }

    /// Gives each row a mean of zero and a variance of one, and then scales and shifts it.
    fn normalise(&mut self, norm: Affine, states: &mut Array2<f32>) -> Result<()> {
        let Shape { width, epsilon, .. } = self.bert.shape;
        let scales = self.read(norm.weight)?.to_vec();
        let shifts = self.read(norm.bias)?;
        for row in values_of(states).chunks_exact_mut(width) {
            let mean = row.iter().sum::<f32>() / width as f32;
            let squares: f32 = row.iter().map(|value| (value - mean) * (value - mean)).sum();
            let factor = 1.0 / (squares / width as f32 + epsilon).sqrt();
            for ((value, scale), shift) in row.iter_mut().zip(&scales).zip(shifts) {
                *value = (*value - mean) * factor * scale + shift;
            }
        }
        Ok(())
    }
}

fn add(sums: &mut [f32], values: &[f32]) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += value;
    }
}

/// A score so far below the highest counts for nothing. Its exponential could be a subnormal number,
/// with which some processors are very slow.
const NEGLIGIBLE_LAG: f32 = 40.0;

fn softmax(scores: &mut [f32]) {
    let highest = scores.iter().copied().fold(f32::MIN, f32::max);
    let mut sum = 0.0;
    for score in scores.iter_mut() {
        let lag = highest - *score;
        *score = if lag > NEGLIGIBLE_LAG { 0.0 } else { (-lag).exp() };
        sum += *score;
    }
    for score in scores {
        *score /= sum;
    }
}

/// The activation `x * (1 + erf(x / √2)) / 2`. The error function is formula 7.1.28 of Abramowitz
/// and Stegun, which needs no exponential, so that the compiler can do several values at once.
fn gelu(x: f32) -> f32 {
    let z = x.abs() * std::f32::consts::FRAC_1_SQRT_2;
    let tail = 1.520_143e-4 + z * (2.765_672e-4 + z * 4.306_38e-5);
    let base = 1.0 + z * (7.052_308e-2 + z * (4.228_201e-2 + z * (9.270_527e-3 + z * tail)));
    let second = base * base;
    let fourth = second * second;
    let eighth = fourth * fourth;
    let one_minus_erf = 1.0 / (eighth * eighth);
    0.5 * (x + x.abs() * (1.0 - one_minus_erf))
}

//! The arithmetic of a transformer, on slices.

/// A view of numbers as a matrix.
#[derive(Clone, Copy)]
pub(super) struct Matrix<'a> {
    numbers: &'a [f32],
    rows: usize,
    columns: usize,
    strides: (usize, usize),
}

impl<'a> Matrix<'a> {
    /// Each row starts `stride` numbers after the one before.
    pub fn new(numbers: &'a [f32], rows: usize, columns: usize, stride: usize) -> Self {
        assert!(rows > 0 && (rows - 1) * stride + columns <= numbers.len());
        Self { numbers, rows, columns, strides: (stride, 1) }
    }

    pub fn transposed(self) -> Self {
        Self { rows: self.columns, columns: self.rows, strides: (self.strides.1, self.strides.0), ..self }
    }

    /// Writes `scale` × this × `other` into `out`, whose rows are `stride` apart.
    pub fn multiply(self, other: Self, scale: f32, out: &mut [f32], stride: usize) {
        assert!(self.columns == other.rows && other.columns <= stride);
        assert!((self.rows - 1) * stride + other.columns <= out.len());
        let (m, k, n) = (self.rows, self.columns, other.columns);
        let [a, b] = [self, other].map(|it| (it.numbers.as_ptr(), it.strides.0 as isize, it.strides.1 as isize));
        let c = (out.as_mut_ptr(), stride as isize);
        // SAFETY: `new` and the assertions above keep all three matrices within their slices, and `out` is unique.
        unsafe { matrixmultiply::sgemm(m, k, n, scale, a.0, a.1, a.2, b.0, b.1, b.2, 0.0, c.0, c.1, 1) }
    }
}

pub(super) fn add(to: &mut [f32], other: &[f32]) {
    to.iter_mut().zip(other).for_each(|(value, other)| *value += other);
}

pub(super) fn normalise(row: &mut [f32], scale: &[f32], shift: &[f32], epsilon: f32) {
    let mean = row.iter().sum::<f32>() / row.len() as f32;
    let variance = row.iter().map(|value| (value - mean) * (value - mean)).sum::<f32>() / row.len() as f32;
    let spread = (variance + epsilon).sqrt().recip();
    for ((value, scale), shift) in row.iter_mut().zip(scale).zip(shift) {
        *value = (*value - mean) * spread * scale + shift;
    }
}

pub(super) fn softmax(row: &mut [f32]) {
    let most = row.iter().copied().fold(f32::MIN, f32::max);
    row.iter_mut().for_each(|value| *value = exp(*value - most));
    let share = row.iter().sum::<f32>().recip();
    row.iter_mut().for_each(|value| *value *= share);
}

/// With the error function of Abramowitz and Stegun, formula 7.1.26.
pub(super) fn gelu(x: f32) -> f32 {
    let t = 1.0 / (1.0 + 0.327_591_1 * std::f32::consts::FRAC_1_SQRT_2 * x.abs());
    let series = t * (0.254_829_6 + t * (-0.284_496_72 + t * (1.421_413_8 + t * (-1.453_152_1 + t * 1.061_405_4))));
    0.5 * (x + x.abs() * (1.0 - series * exp(-0.5 * x * x)))
}

/// e to a power that is not positive. Unlike the standard library's, the compiler can vectorise it.
fn exp(x: f32) -> f32 {
    // Adding 1.5 × 2^23 rounds to a whole number, and leaves that number in the lowest bits.
    const ROUND: f32 = 12_582_912.0;
    let x = x.max(-80.0);
    let shifted = x * std::f32::consts::LOG2_E + ROUND;
    let r = x - (shifted - ROUND) * std::f32::consts::LN_2;
    let series = 1.0 + r * (1.0 + r * (0.5 + r * (1.0 / 6.0 + r * (1.0 / 24.0 + r * (1.0 / 120.0)))));
    series * f32::from_bits(shifted.to_bits().wrapping_add(127) << 23)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_approximations_are_close() {
        for x in (0..800).map(|step| step as f32 / -10.0) {
            assert!((exp(x) / x.exp() - 1.0).abs() < 2e-5, "{x}");
        }
        for (x, expected) in [(-3.0, -0.004_049_69), (-0.5, -0.154_268_77), (0.0, 0.0), (1.0, 0.841_344_7)] {
            assert!((gelu(x) - expected).abs() < 1e-5, "{x}");
        }
    }
}

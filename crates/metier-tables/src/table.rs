use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde_json::{Map, Value as Json};

use crate::column::{Column, Kind, convention_of, counts_days};
use crate::grid::{Grid, Origin};
use crate::layout::{Region, is_text};
use crate::value::{Convention, DateOrder, Moment, Number, Value, is_placeholder};
use crate::{Message, message};

/// Types come from at most about twice this many rows: the first ones, and others from all over.
const SAMPLE_ROWS: usize = 1000;

/// Named, typed columns over rows of a [`Grid`].
#[derive(Clone, Debug)]
pub struct Table {
    pub name: String,
    /// The headings or the sheet that it is under.
    pub section: String,
    pub columns: Vec<Column>,
    /// The lines above and below it.
    pub notes: Vec<String>,
    pub(crate) grid: Arc<Grid>,
    pub(crate) rows: Vec<u32>,
    /// A last row that adds up the others.
    pub(crate) totals: Option<u32>,
    pub(crate) has_header: bool,
}

impl Table {
    pub(crate) fn new(grid: Arc<Grid>, region: Region, assumed: Convention) -> Self {
        let Region { columns, header, names, units_row, rows, above, below } = region;
        let mut table = Self {
            name: String::new(),
            section: String::new(),
            columns: Vec::new(),
            notes: [above, below].concat(),
            grid: grid.clone(),
            rows,
            totals: None,
            has_header: !header.is_empty(),
        };
        table.totals = table.rows.last().copied().filter(|&last| table.adds_up(last as usize, columns.clone()));
        table.rows.truncate(table.len() - usize::from(table.totals.is_some()));

        let mut is_used: Vec<bool> = names.iter().map(|name| !name.is_empty()).collect();
        if let Some(unnamed) = is_used.iter().position(|is_used| !is_used) {
            for row in table.rows.iter().map(|&row| row as usize) {
                for (index, is_used) in (columns.start..grid.width(row)).zip(&mut is_used).skip(unnamed) {
                    *is_used = *is_used || !grid.cell(row, index).is_empty();
                }
            }
        }
        let used = columns.clone().zip(names).filter(|(index, _)| is_used[index - columns.start]);
        let sample = |index| table.sample().map(|row| grid.cell(table.rows[row] as usize, index)).collect::<Vec<_>>();
        let used: Vec<(usize, String, Vec<&str>)> = used.map(|(index, name)| (index, name, sample(index))).collect();
        let own: Vec<Convention> = used.iter().map(|(_, _, cells)| convention_of(cells)).collect();
        let mut taken = FxHashSet::default();
        let (shared_mark, shared_order) = (agreed(&own, |it| it.decimal_mark), agreed(&own, |it| it.date_order));
        let inferred = used.into_iter().zip(&own).map(|((index, name, cells), own)| {
            let convention = Convention {
                // Where commas separate cells, `1,5` in another column is more likely a list.
                decimal_mark: assumed
                    .decimal_mark
                    .or(own.decimal_mark)
                    .or(shared_mark.filter(|&mark| grid.origin != Origin::Delimited(mark))),
                date_order: assumed.date_order.or(own.date_order).or(shared_order),
                counts_days: counts_days(&name, &cells),
            };
            let name = if name.is_empty() { format!("column {}", index - columns.start + 1) } else { name };
            let mut column = Column::infer(unique(name, &mut taken), index, &cells, convention);
            if let Some(row) = units_row.filter(|_| column.unit.is_empty()) {
                column.unit = grid.cell(row, index).trim_matches(['(', ')', '[', ']', '（', '）']).to_owned();
            }
            column
        });
        table.columns = inferred.collect();
        table
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    #[inline]
    pub fn cell(&self, row: usize, column: &Column) -> &str {
        self.grid.cell(self.rows[row] as usize, column.index)
    }

    /// As a spreadsheet numbers it, or its place in a list of records.
    pub fn row_number(&self, row: usize) -> usize {
        self.rows[row] as usize + usize::from(self.grid.origin != Origin::Records)
    }

    pub fn object(&self, row: usize) -> Map<String, Json> {
        self.grid_object(self.rows[row])
    }

    /// The cells that are not empty, for a person to read.
    pub(crate) fn written(&self, row: usize) -> Map<String, Json> {
        let cells =
            self.columns.iter().map(|column| (column, self.cell(row, column))).filter(|(_, cell)| !cell.is_empty());
        cells.map(|(column, cell)| (column.name.clone(), cell.into())).collect()
    }

    pub(crate) fn grid_object(&self, row: u32) -> Map<String, Json> {
        self.columns
            .iter()
            .map(|column| (column.name.clone(), column.json(self.grid.cell(row as usize, column.index))))
            .collect()
    }

    pub(crate) fn sample(&self) -> impl Iterator<Item = usize> + Clone + use<> {
        let first = self.len().min(SAMPLE_ROWS);
        (0..first).chain((first..self.len()).step_by(self.len() / SAMPLE_ROWS + 1))
    }

    /// Takes a column anew under another convention.
    pub(crate) fn reread(&mut self, position: usize, convention: Convention) {
        let column = &self.columns[position];
        let cells: Vec<&str> = self.sample().map(|row| self.cell(row, column)).collect();
        self.columns[position] = Column::infer(column.name.clone(), column.index, &cells, convention);
    }

    /// Whether `last` is called a total and is one. A row that is only called so can be an item like any other.
    fn adds_up(&self, last: usize, mut columns: std::ops::Range<usize>) -> bool {
        let label = self.grid.row(last).skip(columns.start).find(|cell| !cell.is_empty()).unwrap_or_default();
        let label = label.to_lowercase().replace([' ', '\u{3000}', ':', '：'], "");
        let is_called_so =
            ["total", "totals", "grandtotal", "sum", "合计", "总计", "总和", "汇总"].contains(&label.as_str());
        is_called_so
            && self.grid.origin != Origin::Records
            && columns.any(|index| {
                let cells = || self.rows.iter().map(|&row| self.grid.cell(row as usize, index));
                let convention = convention_of(&cells().take(SAMPLE_ROWS).collect::<Vec<_>>());
                let number = |cell| {
                    if let Value::Number(it) = Value::parse(cell, convention) { Some(it.to_float()) } else { None }
                };
                let total = self.grid.cell(last, index);
                let is_sum = |total: f64| {
                    (cells().filter_map(number).sum::<f64>() - 2.0 * total).abs() < 0.011 + total.abs() * 1e-9
                };
                total.starts_with("=SUM") || number(total).is_some_and(|total| total != 0.0 && is_sum(total))
            })
    }

    /// Every choice that was not plain, and every cell that doesn't fit.
    pub(crate) fn warnings(&self) -> Vec<Message> {
        let mut warnings = Vec::new();
        if !self.has_header {
            warnings.push(message!(
                "the first row looks like data, so the columns are numbered; if it is the header, run table-parse with assume=one_header_row",
                "第一行看起来是数据，所以各列按序号命名；如果它是表头，请用 assume=one_header_row 运行 table-parse"
            ));
        }
        if let Some(row) = self.totals.map(|row| row + 1) {
            warnings.push(message!(
                "row {row} adds up the others, so it is not counted as a row",
                "第 {row} 行是合计行，未计入数据行"
            ));
        }
        warnings.extend(self.overlong_row());
        warnings.extend(self.columns.iter().filter_map(|column| self.doubt(column)));
        warnings
    }

    fn overlong_row(&self) -> Option<Message> {
        let unnamed = self.columns.last().filter(|column| self.has_header && column.name.starts_with("column "))?;
        let is_delimited = matches!(self.grid.origin, Origin::Delimited(_));
        let row = self.row_number((0..self.len()).find(|&row| is_delimited && !self.cell(row, unnamed).is_empty())?);
        Some(message!(
            "row {row} has more cells than the header; a value that holds the separator needs quotes",
            "第 {row} 行的单元格比表头多；含有分隔符的值需要加引号"
        ))
    }

    fn doubt(&self, column: &Column) -> Option<Message> {
        let find = |test: &dyn Fn(&str) -> bool| {
            let row = self.sample().find(|&row| test(self.cell(row, column)))?;
            Some((self.row_number(row), metier_text::shorten(self.cell(row, column), 40)))
        };
        let name = &column.name;
        let is_two_dates = |cell: &str| {
            Moment::parse(cell, None).is_none() && Moment::parse(cell, Some(DateOrder::DayFirst)).is_some()
        };
        if let Some((row, cell)) = find(&|cell| column.convention.date_order.is_none() && is_two_dates(cell)) {
            return Some(message!(
                "{cell} in row {row} of {name} could have the day or the month first, so such dates stay as written; \
                 run table-parse with assume=day_first or month_first",
                "{name} 列第 {row} 行的 {cell} 分不清日在前还是月在前，这类日期保持原样；请用 assume=day_first 或 month_first 运行 table-parse"
            ));
        }
        let is_two_numbers =
            |cell: &str| matches!([b'.', b','].map(|mark| Number::parse(cell, mark)), [Some(a), Some(b)] if a != b);
        let is_open = self.grid.origin == Origin::Delimited(b';') && column.convention.decimal_mark.is_none();
        if let Some((row, cell)) = find(&|cell| is_open && is_two_numbers(cell)) {
            return Some(message!(
                "{cell} in row {row} of {name} was read with a point as the decimal mark; if the mark is a comma, \
                 run table-parse with assume=decimal_comma",
                "{name} 列第 {row} 行的 {cell} 按“点是小数点”读取；如果逗号才是小数点，请用 assume=decimal_comma 运行 table-parse"
            ));
        }
        let is_typed = !matches!(column.kind, Kind::Text | Kind::Identifier);
        let (row, cell) = find(&|cell| is_typed && !is_placeholder(cell) && is_text(cell))?;
        Some(message!(
            "{cell} in row {row} is not like the other values of {name}, and stays as written",
            "第 {row} 行的 {cell} 与 {name} 列的其他值类型不同，已保持原样"
        ))
    }
}

/// What all columns that tell say.
fn agreed<T: PartialEq>(conventions: &[Convention], part: impl Fn(&Convention) -> Option<T>) -> Option<T> {
    let mut said = conventions.iter().filter_map(part);
    let first = said.next()?;
    said.all(|other| other == first).then_some(first)
}

/// `name`, with a number behind it if it is taken.
pub(crate) fn unique(name: String, taken: &mut FxHashSet<String>) -> String {
    // Counting from 2 for each of very many namesakes would take quadratic time.
    let numbered = (2..20).chain(taken.len() + 1..).map(|number| format!("{name} ({number})"));
    let free = std::iter::once(name.clone()).chain(numbered).find(|name| !taken.contains(name)).unwrap_or_default();
    taken.insert(free.clone());
    free
}

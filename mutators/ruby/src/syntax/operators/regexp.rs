//! A regexp's anchors and alternatives dropped, its quantifiers changed, and its `i` dropped.

use std::ops::Range;

use crate::syntax::change::Change;
use crate::syntax::shapes::is;
use crate::syntax::tree::{Expr, range};

type Edit = (Range<usize>, String);

pub(super) fn changes(expr: Expr<'_>) -> Vec<Change<'_>> {
    let plain =
        expr.node().as_regular_expression_node().map(|it| (it.opening_loc(), it.closing_loc()));
    let ends = plain.or_else(|| {
        expr.node()
            .as_interpolated_regular_expression_node()
            .map(|it| (it.opening_loc(), it.closing_loc()))
    });
    // On the left of `=~`, only a literal gives its captures to variables.
    let Some((opening, closing)) = ends.filter(|_| !is!(expr.parent(), MatchWriteNode)) else {
        return Vec::new();
    };
    let (body, flags) = (range(&opening).end..range(&closing).start, range(&closing));
    let flag = |letter| flags.clone().skip(1).find(|at| expr.tree.bytes[*at] == letter);
    let code = expr.children().filter(|it| !is!(it, StringNode)).map(Expr::range).collect();
    let scan =
        Scan { bytes: expr.tree.bytes, body: body.clone(), code, spaced: flag(b'x').is_some() };
    let mut edits = scan.edits();
    // What only asks whether it matches gets the same answer for one repeat at an end as for many.
    let only_asks = matches!(expr.parent().method(), "match?" | "!~" | "grep");
    edits.retain(|(at, _)| {
        !(only_asks && at.end == body.end && &expr.tree.bytes[at.clone()] == b"+")
    });
    edits.extend(flag(b'i').map(|at| (at..at + 1, String::new())));
    edits.into_iter().map(|(at, by)| expr.edited(at, by)).collect()
}

struct Scan<'a> {
    bytes: &'a [u8],
    body: Range<usize>,
    /// The Ruby that is interpolated.
    code: Vec<Range<usize>>,
    /// Under `x`, it may hold comments.
    spaced: bool,
}

impl Scan<'_> {
    fn edits(&self) -> Vec<Edit> {
        let (mut edits, mut at) = (Vec::new(), self.body.start);
        // For each open group, where its alternatives start.
        let mut groups = vec![vec![at]];
        let mut repeatable = false;
        while at < self.body.end {
            let piece = at..self.end_of_piece(at).min(self.body.end);
            let text = &self.bytes[piece.clone()];
            match text {
                b"^" | b"$" | br"\A" | br"\z" | br"\Z" | br"\b" => {
                    edits.push((piece.clone(), String::new()))
                }
                b"|" => groups.last_mut().into_iter().for_each(|starts| starts.push(piece.end)),
                [b'(', ..] => groups.push(vec![piece.end]),
                b")" => edits.extend(self.alternatives(&groups.pop().unwrap_or_default(), at)),
                _ if repeatable => edits.extend(requantified(text).map(|by| (piece.clone(), by))),
                _ => {}
            }
            repeatable = !matches!(text, [b'(' | b'|', ..]) && requantified(text).is_none();
            at = piece.end;
        }
        edits.extend(self.alternatives(&groups.pop().unwrap_or_default(), self.body.end));
        edits
    }

    /// An escape, a class, a group's opening, a count, a comment, interpolated code or one byte.
    fn end_of_piece(&self, at: usize) -> usize {
        if let Some(code) = self.code.iter().find(|code| code.start == at) {
            return code.end;
        }
        let rest = &self.bytes[at..self.body.end];
        let through = |ends: &[u8], from: usize| {
            at + from
                + rest[from..].iter().position(|it| ends.contains(it)).map_or(0, |found| found + 1)
        };
        match rest {
            [b'\\', b'p' | b'P' | b'u', b'{', ..] => through(b"}", 2),
            [b'\\', ..] => at + 2,
            [b'(', b'?', b'<', b'=' | b'!', ..] => at + 4,
            [b'(', b'?', b'<', ..] => through(b">", 2),
            [b'(', b'?', b'=' | b'!' | b'>', ..] => at + 3,
            [b'(', b'?', ..] if self.bytes[through(b":)", 2) - 1] == b':' => through(b":", 2),
            [b'(', b'?', ..] => through(b")", 2) - 1,
            [b'{', b'0'..=b'9' | b',', ..] => through(b"}", 1),
            [b'#', ..] if self.spaced => at + rest.iter().take_while(|it| **it != b'\n').count(),
            [b'[', ..] => {
                let mut next = at + 1;
                while next < self.body.end && self.bytes[next] != b']' {
                    next = if b"[\\".contains(&self.bytes[next]) {
                        self.end_of_piece(next)
                    } else {
                        next + 1
                    };
                }
                next + 1
            }
            _ => at + 1,
        }
    }

    /// Each with a bar beside it. Without a group, those after it would have other numbers.
    fn alternatives(&self, starts: &[usize], end: usize) -> Vec<Edit> {
        let inner = starts.windows(2).map(|pair| pair[0]..pair[1]);
        let last = starts.last().filter(|_| starts.len() > 1).map(|start| start - 1..end);
        let captures = |it: &Range<usize>| {
            self.bytes[it.clone()]
                .windows(3)
                .any(|it| it[0] == b'(' && (it[1] != b'?' || it[2] == b'<'))
        };
        inner.chain(last).filter(|it| !captures(it)).map(|it| (it, String::new())).collect()
    }
}

fn requantified(piece: &[u8]) -> Option<String> {
    let counts = str::from_utf8(piece).ok()?.strip_prefix('{').and_then(|it| it.strip_suffix('}'));
    Some(match (piece, counts.map(|it| it.split_once(','))) {
        (b"+" | b"?", _) => String::new(),
        (b"*", _) => "+".to_owned(),
        (_, Some(None)) => format!("{{{},}}", counts?),
        (_, Some(Some((least, "")))) => format!("{{{least}}}"),
        (_, Some(Some((least, _)))) => {
            format!("{{{},}}", if least.is_empty() { "0" } else { least })
        }
        _ => return None,
    })
}

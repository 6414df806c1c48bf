//! Where each kind of expression starts and ends.

use syn::Expr;

use crate::syntax::extent::{extent, leftmost, rightmost};

fn text(code: &str, part: fn(&Expr) -> &Expr) -> String {
    code[extent(part(&syn::parse_str(code).unwrap()))].to_owned()
}

#[test]
fn an_extent_leaves_out_attributes() {
    let kinds = "[a]; async { a }; 'l: { a }; break; continue; for a in b {}; if a {}; 1; loop {}; \
        a!(); match a {}; (a); a::b; &a; return; S { a }; (a, b); -a; unsafe { a }; while a {}; \
        a.await; a(); a.b; a[b]; a.b(); a?; let a = b";
    for code in kinds.split("; ") {
        assert_eq!(text(&format!("#[x] {code}"), |expr| expr), code);
    }
    for code in ["<T>::a", "<T>::S { a }"] {
        assert_eq!(text(code, |expr| expr), code);
    }
}

#[test]
fn an_expression_starts_and_ends_with_its_outer_operands() {
    for code in ["z = a", "z.await", "z as T", "z.a", "z[a]", "z.a()", "z..a", "z?", "z + a"] {
        assert_eq!(text(code, leftmost), "z");
    }
    for code in ["a = z", "|a| z", "let a = z", "&z", "-z", "a + z", "return z"] {
        assert_eq!(text(code, rightmost), "z");
    }
}

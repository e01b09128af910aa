//! Goes through a file, makes functions of its constants, and says where the rules apply.

use std::mem;
use std::ops::Range;

use proc_macro2::TokenTree;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{BinOp, Expr, Pat, ReturnType, Stmt};

use crate::Source;
use crate::constants::Constants;
use crate::copy::{FileCopy, Mistake, bytes};

pub struct Walk<'a> {
    pub copy: FileCopy<'a>,
    constants: &'a Constants,
    makes_mistakes: bool,
    /// What `Self` stands for.
    own_type: &'a str,
}

/// Whether a condition can hold only under the modern rules.
fn is_modern(condition: &Expr) -> bool {
    match condition {
        Expr::Binary(it) if matches!(it.op, BinOp::And(_)) => {
            is_modern(&it.left) || is_modern(&it.right)
        }
        Expr::Call(call) => matches!(&*call.func, Expr::Path(it)
            if it.path.segments.iter().map(|it| &it.ident).eq(["Self", "has"])),
        _ => false,
    }
}

impl<'a> Walk<'a> {
    pub fn new(
        source: &'a Source,
        constants: &'a Constants,
        mistakes: &'a mut Vec<Mistake>,
        makes_mistakes: bool,
    ) -> Self {
        Self { copy: FileCopy::new(source, mistakes), constants, makes_mistakes, own_type: "" }
    }

    fn without_mistakes(&mut self, walk: impl FnOnce(&mut Self)) {
        let outer = mem::replace(&mut self.makes_mistakes, false);
        walk(self);
        self.makes_mistakes = outer;
    }

    fn in_item(&mut self, name: &syn::Ident, walk: impl FnOnce(&mut Self)) {
        let outer = mem::replace(&mut self.copy.item, name.to_string());
        walk(self);
        self.copy.item = outer;
    }

    fn function(&mut self, signature: &syn::Signature, body: &syn::Block) {
        if let Some(word) = &signature.constness {
            self.copy.replace(bytes(word), "");
        }
        let has_value = !matches!(signature.output, ReturnType::Default);
        self.in_item(&signature.ident, |it| it.statements(body, has_value));
    }

    /// `whole` reaches from the keyword to the semicolon.
    fn constant(&mut self, whole: Range<usize>, name: &syn::Ident, kind: &syn::Type, value: &Expr) {
        let kind = self.copy.text(kind).replace("Self", self.own_type);
        let head = format!("fn {name}() -> &'static {kind} {{ per_thread!({kind}, ");
        self.copy.replace(whole.start..bytes(value).start, head);
        self.in_item(name, |it| it.visit_expr(value));
        self.copy.replace(bytes(value).end..whole.end, ") }");
    }

    fn call_constant(&mut self, name: &impl Spanned) {
        self.copy.before(name, "(*");
        self.copy.after(name, "())");
    }

    fn statements(&mut self, block: &syn::Block, may_have_value: bool) {
        for (number, statement) in (1..).zip(&block.stmts) {
            let is_value = may_have_value && number == block.stmts.len();
            match statement {
                Stmt::Expr(expr, Some(_)) if self.makes_mistakes => self.droppable(expr),
                Stmt::Expr(Expr::Match(choice), None) if self.makes_mistakes && !is_value => {
                    self.visit_expr(&choice.expr);
                    choice.arms.iter().for_each(|arm| self.arm(arm, false));
                }
                _ => self.visit_stmt(statement),
            }
        }
    }

    fn arm(&mut self, arm: &syn::Arm, has_value: bool) {
        if let Pat::Path(pattern) = &arm.pat
            && self.constants.names_function(&pattern.path)
        {
            self.copy.before(pattern, "it if it == *");
            self.copy.after(pattern, "()");
        }
        arm.guard.iter().for_each(|(_, guard)| self.visit_expr(guard));
        if has_value || matches!(*arm.body, Expr::Block(_)) {
            self.visit_expr(&arm.body);
        } else {
            self.droppable(&arm.body);
        }
    }
}

impl Visit<'_> for Walk<'_> {
    // The compiler needs the numbers in these.
    fn visit_type(&mut self, _: &syn::Type) {}
    fn visit_generics(&mut self, _: &syn::Generics) {}
    fn visit_item_enum(&mut self, _: &syn::ItemEnum) {}

    fn visit_expr_repeat(&mut self, array: &syn::ExprRepeat) {
        self.visit_expr(&array.expr);
    }

    fn visit_item_impl(&mut self, item: &syn::ItemImpl) {
        self.own_type = self.copy.text(&item.self_ty);
        visit::visit_item_impl(self, item);
    }

    fn visit_item_fn(&mut self, item: &syn::ItemFn) {
        self.function(&item.sig, &item.block);
    }

    fn visit_impl_item_fn(&mut self, item: &syn::ImplItemFn) {
        self.function(&item.sig, &item.block);
    }

    fn visit_item_const(&mut self, item: &syn::ItemConst) {
        if self.constants.is_function(&item.ident, false) {
            let whole = bytes(&item.const_token).start..bytes(item).end;
            self.constant(whole, &item.ident, &item.ty, &item.expr);
        }
    }

    fn visit_item_static(&mut self, item: &syn::ItemStatic) {
        let whole = bytes(&item.static_token).start..bytes(item).end;
        self.constant(whole, &item.ident, &item.ty, &item.expr);
    }

    fn visit_impl_item_const(&mut self, item: &syn::ImplItemConst) {
        if self.constants.is_function(&item.ident, true) {
            let whole = bytes(&item.const_token).start..bytes(item).end;
            self.constant(whole, &item.ident, &item.ty, &item.expr);
        }
    }

    fn visit_block(&mut self, block: &syn::Block) {
        self.statements(block, true);
    }

    fn visit_arm(&mut self, arm: &syn::Arm) {
        self.arm(arm, true);
    }

    /// The `else` of a `let` must leave, so its statement cannot be dropped.
    fn visit_local_init(&mut self, init: &syn::LocalInit) {
        self.visit_expr(&init.expr);
        if let Some((_, otherwise)) = &init.diverge {
            self.without_mistakes(|it| it.visit_expr(otherwise));
        }
    }

    fn visit_expr_if(&mut self, branch: &syn::ExprIf) {
        self.visit_expr(&branch.cond);
        if is_modern(&branch.cond) {
            self.without_mistakes(|it| it.visit_block(&branch.then_branch));
        } else {
            self.visit_block(&branch.then_branch);
        }
        branch.else_branch.iter().for_each(|(_, otherwise)| self.visit_expr(otherwise));
    }

    fn visit_expr_path(&mut self, expr: &syn::ExprPath) {
        if self.constants.names_function(&expr.path) {
            self.call_constant(expr);
        }
    }

    /// The arguments of a macro are only tokens, so they get no mistakes.
    fn visit_macro(&mut self, call: &syn::Macro) {
        let mut tokens = Vec::from_iter(call.tokens.clone());
        while let Some(token) = tokens.pop() {
            match token {
                TokenTree::Group(group) => tokens.extend(group.stream()),
                TokenTree::Ident(name) if self.constants.is_function(&name, false) => {
                    self.call_constant(&name);
                }
                _ => {}
            }
        }
    }

    fn visit_expr(&mut self, expr: &Expr) {
        if !self.makes_mistakes || self.with_mistake(expr).is_none() {
            visit::visit_expr(self, expr);
        }
    }
}

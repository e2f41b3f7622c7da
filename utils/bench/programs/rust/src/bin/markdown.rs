use pulldown_cmark::{html, Options, Parser};

fn main() {
    workloads::run("md", |text| {
        let mut page = String::new();
        html::push_html(&mut page, Parser::new_ext(text, Options::all()));
        page.len()
    });
}

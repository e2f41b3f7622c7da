# REQUIRES: chromium
# RUN: python3 %s %t %S/Inputs/shop.txt
"""The report's main jobs in a real browser: finding hot source, going back, and a narrow screen."""
import os
import sys

from browser import Browser
from harness import build, hearth, load, make_profile, same, save
from recording import BRANCH_STACK, Event, Recording

MORE = """
@types type=cart type_size=80 form=1 alignment=8 accesses=30 reads=20 writes=10 on_heap=30
@fields type=cart type_size=80 offset=0 name=count declared=int size=4 alignment=4 reads=20
@fields type=cart type_size=80 offset=8 name=items declared=char[72] size=72 alignment=1 writes=10
@typing region=3 accesses=50 typed=30 in_fields=30
@objects object=<.got.plt> name=<.got.plt> kind=3 region=2 size=64
@accesses object=<.got.plt> size=8 kind=1 count=1
""" + "".join(
    f"@orders process=7 thread={thread} count=99 " + " ".join(
        f"{which}.address={address} {which}.object={name} {which}.file=/src/shop.cpp "
        f"{which}.line=11 {which}.is_write={2 - thread}"
        for which, (name, address) in zip(("first", "second"), events)) + "\n"
    for thread, events in [(1, [("x", 64), ("y", 128)]), (2, [("y", 128), ("x", 64)])])


def report(profile, *options):
    hearth("report", profile, "-o", f"{profile}.html", *options)
    browser.open(f"{profile}.html")


def click(selector, words=""):
    browser.evaluate(f"[...document.querySelectorAll('{selector}')]"
                     f".find(node => node.innerText.includes('{words}')).click()")
    browser.settle()


def leave_and_return():
    browser.view("summary")
    browser.evaluate("new Promise(done => { onhashchange = done; history.back(); }).then(() => 0)")
    browser.settle()


with Browser() as browser:
    # The hottest line of main is in a file that exists only by a #line directive.
    app = build(source=os.path.abspath(save("whole.c", """volatile int v;
#line 1 "one.c"
int main(void) {
#line 70 "two.c"
    return v + 7;
}
""")))
    recording = Recording(Event("cycles", BRANCH_STACK))
    recording.load(app).call("main", 10)
    hearth("convert", recording.write("perf.data"), "-o", "lines.prof")
    report("lines.prof")
    click("main a", "two.c:70")
    assert browser.texts(".target")[0].endswith("70 return v + 7;")

    # Names that differ only far from their start get labels that differ early.
    names = [f"_ZN9long_name12deeper_still9containerI{kind}E6insertEv" for kind in "ild"]
    report(make_profile("templates", "".join(f"{name}:10:0\n" for name in names)))
    browser.view("flame")
    labels = browser.texts(".flame button")[1:]
    same(len({label[:10] for label in labels}), 3)
    browser.press("/", *"_ZN")
    assert browser.texts("[role=status]")[0].startswith("0 functions")
    browser.view("functions")
    browser.press("/", *"<long>")
    same(browser.texts("[role=status]"), ["1 of 3"])

    shop = load(sys.argv[2]).decode()
    report(make_profile("shop", shop + MORE), "--baseline",
           make_profile("old", shop.replace("main:1000", "main:10")))
    assert browser.texts("h2")[0] == "What to do next"
    stakes = [float(text.split("%")[0]) for text in browser.texts(".findings .badge")]
    assert len(stakes) > 1 and stakes == sorted(stakes, reverse=True), stakes

    browser.view("flame")
    click(".flame button", "Cart::total")
    browser.press("/", *"add")
    leave_and_return()
    same(browser.texts(".flame button"), ["all", "Cart::total()", "Cart::add(int)"])
    same(browser.texts(".flame .found"), ["Cart::add(int)"])

    browser.view("functions")
    browser.press("/", *"Cart")
    click("th button", "Self")
    click("th button", "Self")
    rows = browser.texts("tbody tr")
    leave_and_return()
    assert browser.texts("tbody tr") == rows and len(rows) == 2 and "total" in rows[0], rows

    browser.view("objects")
    text, = browser.texts("main")
    assert "% of all" in text and "library functions" in text
    browser.view("fields")
    same(browser.texts(".bytes span"), ["count", "items", "items"])
    browser.view("cycles")
    assert browser.texts("h2")[0].startswith("mp") and "not a bug" in browser.texts("main")[0]
    browser.view("diff")
    assert any("rose main" in row for row in browser.texts("tbody tr"))

    browser.resize(400, 800)
    for address in browser.evaluate("[...document.querySelectorAll('nav a')].map(a => a.hash)"):
        browser.view(address.removeprefix("#view="))
        same((address, browser.evaluate("""[...document.querySelectorAll('main td, main th')]
            .filter(cell => cell.getBoundingClientRect().right > 400).length""")), (address, 0))

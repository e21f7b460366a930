import pytest

from .support import chromium


@pytest.fixture(scope="module")
def browser():
    """Not for the session: Playwright keeps an event loop running, and other tests start their own."""
    with chromium() as launched:
        yield launched


@pytest.fixture
def visit(browser):
    """Opens a file. The test fails if the page logs anything, raises, or asks for anything else."""
    context = browser.new_context(viewport={"width": 1440, "height": 900}, offline=True)
    complaints = []

    def open_page(path, address="", width=1440, **media):
        page = context.new_page()
        page.set_default_timeout(20_000)
        page.set_viewport_size({"width": width, "height": 900})
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(str(error)))
        page.on("dialog", lambda dialog: (complaints.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url == path.as_uri() or complaints.append(request.url))
        page.emulate_media(**media)
        page.goto(path.as_uri() + address)
        return page

    yield open_page
    context.close()
    assert complaints == []

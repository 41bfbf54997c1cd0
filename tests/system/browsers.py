"""Stock Chromium and Firefox, headless, behind the few things that the tests do to a page."""

import base64
import shutil
import subprocess
import unicodedata

from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.common.print_page_options import PrintOptions
from selenium.webdriver.support.ui import Select, WebDriverWait

_FIREFOX_WITHOUT_BACKGROUND_REQUESTS = {
    "app.normandy.enabled": False,
    "browser.region.network.url": "",
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
}


def _program(*names):
    """Return the path of the first installed program, so that Selenium downloads none."""
    found = next(filter(None, map(shutil.which, names)), None)
    assert found, f"The browser tests need {names[0]} on the PATH."
    return found


def chromium(downloads, blocks_site_data=False):
    """Start headless Chromium, which reaches only this machine and saves to `downloads`."""
    options = webdriver.ChromeOptions()
    options.binary_location, options.enable_bidi = _program("chromium"), True
    for flag in (
        "headless",
        "no-sandbox",  # it will not start as root otherwise
        "disable-background-networking",
        "disable-component-update",
        "no-proxy-server",
        "host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ):
        options.add_argument(f"--{flag}")
    if blocks_site_data:
        blocked = {"profile.default_content_setting_values.cookies": 2}
        options.add_experimental_option("prefs", blocked)
    driver = webdriver.Chrome(options, webdriver.ChromeService(_program("chromedriver")))
    saving = {"behavior": "allow", "downloadPath": str(downloads)}
    driver.execute_cdp_cmd("Browser.setDownloadBehavior", saving)
    return driver


def firefox(downloads, blocks_site_data=False):
    """Start headless Firefox without its background requests. It saves to `downloads`."""
    options = webdriver.FirefoxOptions()
    options.binary_location, options.enable_bidi = _program("firefox-esr", "firefox"), True
    options.add_argument("-headless")
    saving = {
        "browser.download.folderList": 2,
        "browser.download.dir": str(downloads),
        "browser.download.alwaysOpenPanel": False,
        "browser.download.viewableInternally.enabledTypes": "",
    }
    for name, value in (_FIREFOX_WITHOUT_BACKGROUND_REQUESTS | saving).items():
        options.set_preference(name, value)
    if blocks_site_data:
        options.set_preference("network.cookie.cookieBehavior", 2)
    return webdriver.Firefox(options, webdriver.FirefoxService(_program("geckodriver")))


class Page:
    """A browser tab, with the actions that the tests perform on it."""

    def __init__(self, driver, downloads):
        self.driver, self.downloads, self.errors = driver, downloads, []
        self.run = driver.execute_script
        driver.script.add_javascript_error_handler(lambda error: self.errors.append(error.text))

    def resize(self, width, height=900):
        """Set the size of the page's viewport in pixels."""
        self.driver.browsing_context.set_viewport(
            context=self.driver.current_window_handle, viewport={"width": width, "height": height}
        )

    def all(self, selector):
        """Return every element that matches a CSS selector."""
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def one(self, selector, holding=""):
        """Scroll to the first matching element that contains some text, and return it."""
        found = (e for e in self.all(selector) if holding in e.get_property("textContent"))
        element = next(found)
        self._open_drawer_of(element)
        self.run("arguments[0].scrollIntoView({block: 'center', inline: 'center'})", element)
        return element

    def _open_drawer_of(self, element):
        """Open the calculator's drawer that hides an element, if there is one."""
        drawer = self.run("return arguments[0].closest('.drawer[hidden], .brief')?.id", element)
        if drawer:
            self.one(f"[aria-controls={drawer}]").click()

    def text(self, selector):
        """Return the visible text of the matching elements, with single spaces."""
        return " ".join(" ".join(each.text for each in self.all(selector)).split())

    def choose(self, selector, words):
        """Select the item of a menu that has this caption."""
        Select(self.one(selector)).select_by_visible_text(words)

    def press(self, *keys):
        """Press keys, one after another."""
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()

    def shortcut(self, key):
        """Press a key together with Ctrl."""
        actions = webdriver.ActionChains(self.driver)
        actions.key_down(Keys.CONTROL).send_keys(key).key_up(Keys.CONTROL).perform()

    def _use_temporary_text_area(self, text, shortcut):
        """Press a Ctrl shortcut in a temporary text area, and return the text that results."""
        self.run(
            "const spare = document.createElement('textarea');"
            "(document.querySelector('dialog[open]') ?? document.body).append(spare);"
            "Object.assign(spare, {id: 'spare', value: arguments[0]}).focus(); spare.select()",
            text,
        )
        self.shortcut(shortcut)
        spare = self.driver.find_element(By.ID, "spare")
        return self.run("arguments[0].remove(); return arguments[0].value", spare)

    def put_on_clipboard(self, text):
        """Copy text to the clipboard."""
        self._use_temporary_text_area(text, "c")

    def clipboard(self):
        """Return the text that is on the clipboard."""
        return self._use_temporary_text_area("", "v")

    def copied(self, selector):
        """Select and copy an element, and return the text that reaches the clipboard."""
        self.run("document.activeElement.blur()")
        self.run("getSelection().selectAllChildren(arguments[0])", self.one(selector))
        self.shortcut("c")
        return self.clipboard()

    def from_left_to_right(self, selector):
        """Return the letters of one line, in the order in which they are drawn."""
        return self.run(
            """const letters = [], texts = document.createTreeWalker(arguments[0], 4);
            while (texts.nextNode()) [...texts.currentNode.data].forEach((letter, at) => {
              const range = new Range();
              range.setStart(texts.currentNode, at);
              range.setEnd(texts.currentNode, at + 1);
              letters.push([range.getBoundingClientRect().left, letter]);
            });
            return letters.sort(([a], [b]) => a - b).map(([, letter]) => letter).join("")""",
            self.one(selector),
        )

    def paste(self, selector, text, over_all=True):
        """Paste text into a field through the clipboard, by default over all of its text."""
        self.put_on_clipboard(text)
        self.one(selector).click()
        if over_all:
            self.shortcut("a")
        self.shortcut("v")

    def until(self, condition):
        """Wait until a function returns a true value, and return that value."""
        wait = WebDriverWait(self.driver, 90, 0.05, [StaleElementReferenceException])
        return wait.until(lambda _: condition())

    def settle(self):
        """Wait until no part of the calculator is out of date."""
        self.until(lambda: not self.all("[aria-busy=true]"))

    def download(self, name):
        """Press the button that downloads the named file, and return the file's contents."""
        self.settle()
        file = self.downloads / name
        file.unlink(missing_ok=True)
        self.one(f"[data-download='{name}'], [data-embedded='{name}']").click()
        self.until(lambda: file.exists() and file.stat().st_size)
        return file.read_bytes()

    def printed(self):
        """Return the text of the page on A4, without spaces, because lines break anywhere."""
        paper = PrintOptions()
        paper.set_page_size(PrintOptions.A4)
        pdf = base64.b64decode(self.driver.print_page(paper))
        done = subprocess.run(["pdftotext", "-raw", "-", "-"], input=pdf, capture_output=True)
        return "".join(unicodedata.normalize("NFKC", done.stdout.decode()).split())  # no ligatures

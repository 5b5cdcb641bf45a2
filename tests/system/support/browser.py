"""Pages in headless Chromium."""

import json
from contextlib import contextmanager

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

from .tools import run


class Browser:
    def __init__(self, driver):
        self.driver = driver

    def open(self, path, width=1280, scheme="light", scripts=True, media="screen"):
        for command, arguments in {
            "setDeviceMetricsOverride": {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False},
            "setEmulatedMedia": {"media": media, "features": [{"name": "prefers-color-scheme", "value": scheme}]},
            "setScriptExecutionDisabled": {"value": not scripts},
        }.items():
            self.driver.execute_cdp_cmd(f"Emulation.{command}", arguments)
        self.requests()
        self.driver.get(path.as_uri())
        return self

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return [element.text for element in self.all(selector)]

    def one(self, selector, text=""):
        (element,) = [each for each in self.all(selector) if not text or text in each.text]
        return element

    def value(self, expression):
        return self.driver.execute_script(f"return {expression}")

    def requests(self):
        """Since the last call."""
        events = [json.loads(entry["message"])["message"] for entry in self.driver.get_log("performance")]
        return [each["params"]["request"]["url"] for each in events if each["method"] == "Network.requestWillBeSent"]

    def assert_quiet(self):
        """No message on the console, and no request but for the page itself."""
        assert self.driver.get_log("browser") == []
        assert set(self.requests()) <= {self.driver.current_url.split("#")[0]}


@contextmanager
def browser():
    options = webdriver.ChromeOptions()
    # No name resolves, so that the browser's own services stay off the network too.
    for flag in ("headless", "no-sandbox", "no-proxy-server", "host-resolver-rules=MAP * ~NOTFOUND", "disable-gpu"):
        options.add_argument(f"--{flag}")
    options.add_argument("--remote-debugging-pipe")
    options.ignore_local_proxy_environment_variables()
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    driver = webdriver.Chrome(service=Service("/usr/bin/chromedriver"), options=options)
    try:
        yield Browser(driver)
    finally:
        driver.quit()


def assert_valid_html(path):
    # Empty elements are the scripts' to fill.
    run("tidy", "-quiet", "-errors", "--drop-empty-elements", "no", "--warn-proprietary-attributes", "no", path)

"""A setting that names nothing is ignored without a word, so check each against its class."""

from jupyter_client import KernelManager
from nbconvert import HTMLExporter
from nbconvert.preprocessors import CoalesceStreamsPreprocessor
from nbgrader import apps, converters, plugins, preprocessors
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange.default import Exchange
from nbgrader.validator import Validator
from traitlets.config import PyFileConfigLoader

from scratch_course import REPOSITORY


def test_every_setting_is_one_that_its_class_reads():
    classes = {
        c.__name__: c for c in (CourseDirectory, Exchange, HTMLExporter, KernelManager, Validator)
    }
    classes["CoalesceStreamsPreprocessor"] = CoalesceStreamsPreprocessor
    for package in (apps, converters, plugins, preprocessors):
        classes |= vars(package)
    config = PyFileConfigLoader(str(REPOSITORY / "nbgrader_config.py")).load_config()
    assert "Autograde" in config
    for owner, settings in config.items():
        assert set(settings) <= set(classes[owner].class_trait_names(config=True)), owner

from .catalogue import Description as Description
from .catalogue import arrays as arrays
from .catalogue import describe as describe
from .catalogue import load as load
from .catalogue import names as names
from .reading import read_data as read_data
from .text import read_text as read_text

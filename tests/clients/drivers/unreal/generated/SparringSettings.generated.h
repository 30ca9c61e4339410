// The header tool's reflection data, which the stand-ins do without.
#pragma once

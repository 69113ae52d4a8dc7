#pragma once

// The one header that a program includes to use cagtp::pool.
#include "engine/pool/pool.hpp"
#include "engine/runtime/buffer.hpp"

#pragma once

typedef int result;

find_package(nlohmann_json REQUIRED)
cagtp_test(dense SOURCES cholesky_test.cpp products_test.cpp
           LIBRARIES cagtp::experiments fmt::fmt nlohmann_json::nlohmann_json)

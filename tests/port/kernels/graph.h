/* Shared by the host, in C, and by simulation.cu. */
#ifndef GW_TEST_GRAPH_H
#define GW_TEST_GRAPH_H

typedef struct {
    int first_edge, edge_count;
} node;

enum edge_rule { CLAMP_EDGES, WRAP_EDGES };

struct plate {
    int columns, rows;
    float conductance;
    enum edge_rule rule;
};

#endif

#include <LinearMath/btConvexHullComputer.h>
#include <btBulletDynamicsCommon.h>

#include <memory>
#include <vector>

#include "clients/cli/capture/physics/bullet.h"

namespace {

constexpr double friction = 0.75;       // a contact has the product of two
constexpr double sleeping_speed = 0.05; // in its own radii a second
constexpr double seconds_until_sleep = 0.3;
constexpr int solver_iterations = 20;

btVector3 to_bullet(ff_vec3 vector) {
    return {vector.x, vector.y, vector.z};
}

ff_vec3 from_bullet(const btVector3 &vector) {
    return {{vector.x(), vector.y(), vector.z()}};
}

btTransform to_bullet(const ff_body_pose &pose) {
    const double *turn = pose.rotation;
    return btTransform({turn[0], turn[1], turn[2], turn[3]}, to_bullet(pose.position));
}

// Its box is too large by `reach`. Bullet then finds its contacts a step before it touches, so
// that a thin one cannot pass through a triangle.
class Hull : public btConvexHullShape {
  public:
    Hull(ff_point_list points, double margin, double reach) : padding(reach, reach, reach) {
        for (size_t at = 0; at < points.count; at++) {
            addPoint(to_bullet(points.items[at]), false);
        }
        btConvexHullShape::setMargin(margin);
        recalcLocalAabb();
    }

    void getAabb(const btTransform &pose, btVector3 &low, btVector3 &high) const override {
        btConvexHullShape::getAabb(pose, low, high);
        low -= padding;
        high += padding;
    }

  private:
    btVector3 padding;
};

} // namespace

struct ff_rigid_shape {
    std::unique_ptr<Hull> whole;
    std::vector<std::unique_ptr<Hull>> pieces;
    btCompoundShape compound;
    btCollisionShape *collider = nullptr;
    double mass = 0;
    btVector3 inertia;
    double radius = 0;
    double reach = 0; // the farthest that it may go in a step
};

struct ff_fixed_shape {
    btTriangleMesh triangles;
    std::unique_ptr<btBvhTriangleMeshShape> collider;
};

// The simple broad phase lists pairs in the order of their bodies, whatever their addresses.
struct ff_physics {
    explicit ff_physics(size_t capacity)
        : bodies(capacity), broad_phase(static_cast<int>(capacity) + 1) {
    }

    btCollisionObject ground;
    std::vector<std::unique_ptr<btRigidBody>> bodies;
    btDefaultCollisionConfiguration configuration;
    btCollisionDispatcher dispatcher{&configuration};
    btSimpleBroadphase broad_phase;
    btSequentialImpulseConstraintSolver solver;
    btDiscreteDynamicsWorld dynamics{&dispatcher, &broad_phase, &solver, &configuration};
};

void ff_visit_hull(ff_point_list points, ff_face_visitor *visit, void *context) {
    btConvexHullComputer hull;
    hull.compute(points.items->at, sizeof(ff_vec3), static_cast<int>(points.count), 0, 0);
    for (int face = 0; face < hull.faces.size(); face++) {
        const btConvexHullComputer::Edge *first = &hull.edges[hull.faces[face]];
        const btVector3 &corner = hull.vertices[first->getSourceVertex()];
        btVector3 normal(0, 0, 0);
        for (const auto *edge = first->getNextEdgeOfFace(); edge != first;
             edge = edge->getNextEdgeOfFace()) {
            normal += (hull.vertices[edge->getSourceVertex()] - corner)
                          .cross(hull.vertices[edge->getTargetVertex()] - corner);
        }
        if (normal.length2() > 0) {
            normal /= normal.length();
            visit(context, from_bullet(normal), normal.dot(corner));
        }
    }
}

ff_rigid_shape *ff_rigid_shape_create(const ff_rigid_desc *desc) {
    auto *shape = new ff_rigid_shape;
    for (size_t at = 0; at < desc->whole.count; at++) {
        shape->radius = btMax(shape->radius, ff_length(desc->whole.items[at]));
    }
    shape->reach = gContactBreakingThreshold * shape->radius;
    shape->whole = std::make_unique<Hull>(desc->whole, desc->margin, shape->reach);
    shape->collider = shape->whole.get();
    for (size_t at = 0; desc->piece_count > 1 && at < desc->piece_count; at++) {
        shape->pieces.push_back(
            std::make_unique<Hull>(desc->pieces[at], desc->margin, shape->reach));
        shape->compound.addChildShape(btTransform::getIdentity(), shape->pieces.back().get());
        shape->collider = &shape->compound;
    }
    shape->mass = desc->mass;
    shape->inertia = to_bullet(desc->inertia);
    return shape;
}

void ff_rigid_shape_destroy(ff_rigid_shape **shape) {
    delete *shape;
    *shape = nullptr;
}

ff_fixed_shape *ff_fixed_shape_create(ff_point_list corners) {
    gDeactivationTime = seconds_until_sleep;
    auto *shape = new ff_fixed_shape;
    for (const ff_vec3 *at = corners.items; at < corners.items + corners.count; at += 3) {
        shape->triangles.addTriangle(to_bullet(at[0]), to_bullet(at[1]), to_bullet(at[2]));
    }
    // A quantised hierarchy holds at most two million triangles.
    shape->collider = std::make_unique<btBvhTriangleMeshShape>(&shape->triangles, false);
    return shape;
}

void ff_fixed_shape_destroy(ff_fixed_shape **shape) {
    delete *shape;
    *shape = nullptr;
}

ff_physics *ff_physics_create(const ff_fixed_shape *ground, ff_vec3 gravity, size_t capacity) {
    auto *world = new ff_physics(capacity);
    world->dynamics.setGravity(to_bullet(gravity));
    world->dynamics.getSolverInfo().m_numIterations = solver_iterations;
    world->dynamics.getSolverInfo().m_solverMode |=
        SOLVER_USE_2_FRICTION_DIRECTIONS | SOLVER_DISABLE_VELOCITY_DEPENDENT_FRICTION_DIRECTION;
    world->dynamics.getDispatchInfo().m_deterministicOverlappingPairs = true;
    world->ground.setCollisionShape(ground->collider.get());
    world->ground.setFriction(friction);
    world->dynamics.addCollisionObject(&world->ground);
    return world;
}

void ff_physics_destroy(ff_physics **world) {
    delete *world;
    *world = nullptr;
}

double ff_physics_sweep(const ff_physics *world, const ff_rigid_shape *shape, ff_body_pose from,
                        ff_vec3 way) {
    btTransform start = to_bullet(from);
    btTransform end(start.getBasis(), start.getOrigin() + to_bullet(way));
    if (!shape) {
        btCollisionWorld::ClosestRayResultCallback hit(start.getOrigin(), end.getOrigin());
        world->dynamics.rayTest(start.getOrigin(), end.getOrigin(), hit);
        return hit.m_closestHitFraction;
    }
    btCollisionWorld::ClosestConvexResultCallback hit(start.getOrigin(), end.getOrigin());
    world->dynamics.convexSweepTest(shape->whole.get(), start, end, hit);
    return hit.m_closestHitFraction;
}

void ff_physics_add(ff_physics *world, size_t body, const ff_rigid_shape *shape,
                    ff_body_pose pose) {
    btRigidBody::btRigidBodyConstructionInfo desc(shape->mass, nullptr, shape->collider,
                                                  shape->inertia);
    desc.m_startWorldTransform = to_bullet(pose);
    desc.m_friction = friction;
    desc.m_linearSleepingThreshold = sleeping_speed * shape->radius;
    desc.m_angularSleepingThreshold = sleeping_speed;
    world->bodies[body] = std::make_unique<btRigidBody>(desc);
    world->bodies[body]->setUserPointer(const_cast<ff_rigid_shape *>(shape));
    world->dynamics.addRigidBody(world->bodies[body].get());
}

void ff_physics_remove(ff_physics *world, size_t body) {
    world->dynamics.removeRigidBody(world->bodies[body].get());
    world->bodies[body].reset();
    for (const auto &other : world->bodies) {
        if (other) {
            other->activate();
        }
    }
}

static const ff_rigid_shape &shape_of(const btRigidBody &body) {
    return *static_cast<const ff_rigid_shape *>(body.getUserPointer());
}

bool ff_physics_step(ff_physics *world, double seconds, double damping) {
    bool is_awake = false;
    for (const auto &body : world->bodies) {
        if (!body || !body->isActive()) {
            continue;
        }
        is_awake = true;
        body->setDamping(damping, damping);
        double excess = body->getLinearVelocity().length() * seconds / shape_of(*body).reach;
        if (excess > 1) {
            body->setLinearVelocity(body->getLinearVelocity() / excess);
        }
    }
    if (is_awake) {
        world->dynamics.stepSimulation(seconds, 0);
    }
    return is_awake;
}

ff_body_pose ff_physics_pose(const ff_physics *world, size_t body) {
    const btRigidBody &found = *world->bodies[body];
    btQuaternion turn = found.getOrientation();
    return {from_bullet(found.getCenterOfMassPosition()), {turn.x(), turn.y(), turn.z(), turn.w()}};
}

double ff_physics_speed(const ff_physics *world, size_t body) {
    const btRigidBody &found = *world->bodies[body];
    return found.getLinearVelocity().length() +
           found.getAngularVelocity().length() * shape_of(found).radius;
}

double ff_physics_overlap(const ff_physics *world, size_t body) {
    const btRigidBody &found = *world->bodies[body];
    double overlap = 0;
    for (int at = 0; at < world->dispatcher.getNumManifolds(); at++) {
        const btPersistentManifold *contacts = world->dispatcher.getManifoldByIndexInternal(at);
        bool is_own = contacts->getBody0() == &found || contacts->getBody1() == &found;
        for (int point = 0; is_own && point < contacts->getNumContacts(); point++) {
            overlap = btMax(overlap, -contacts->getContactPoint(point).getDistance());
        }
    }
    return overlap;
}
